import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
function e(t){let n="";for(let r=0;r<t.length;r+=8192)n+=Reflect.apply(String.fromCharCode,void 0,t.subarray(r,r+8192));return btoa(n)}export{e as a};
