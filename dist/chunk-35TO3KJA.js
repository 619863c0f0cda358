import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as o}from"./chunk-7EPLTX3R.js";import{b as e}from"./chunk-YB5MO53Y.js";import{a as t}from"./chunk-NKQTXUTY.js";async function a(n,i=new AbortController().signal){let r=new o;try{return await n(e(r,i))}finally{r.close()}}var p=t(new o({connectTimeoutMs:1e4}));export{a,p as b};
