import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{K as e,s as i}from"./chunk-3GAUZUW3.js";var p=e({url:i(),expires_at:i()});function o(r,t){return r.replace(/\?|$/,n=>`/${t}${n}`)}function u(r,t,n){return o(r,`scenarios/${t+1}/trials/${n+1}`)}export{p as a,u as b};
