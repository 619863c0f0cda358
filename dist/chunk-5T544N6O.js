import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
function s(t){let n=new Map;return e=>{if(n.has(e))return n.get(e);n.size>=1e3&&n.clear();let r=t(e);return n.set(e,r),r}}export{s as a};
