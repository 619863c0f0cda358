import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
function u(n){return n.reduce((e,r)=>e+r,0)}function t(n){return u(n)/n.length}export{u as a,t as b};
