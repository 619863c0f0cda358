import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{closeSync as e,openSync as t,writeFileSync as c}from"node:fs";function s(o,i){let n=t(o,"w");try{for(let r of typeof i=="string"?[i]:i)c(n,r)}finally{e(n)}}export{s as a};
