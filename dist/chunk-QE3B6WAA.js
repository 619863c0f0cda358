import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as e}from"./chunk-HHUNHYG4.js";import{a as o}from"./chunk-RJAJCA6I.js";import{a as t}from"./chunk-NJTEIIFR.js";async function a(n,i=new AbortController().signal){let r=new o;try{return await n(e(r,i))}finally{r.close()}}var p=t(new o({connectTimeoutMs:1e4}));export{a,p as b};
