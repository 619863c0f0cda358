import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as e}from"./chunk-RQCZTALY.js";function i(...r){let n=JSON.stringify(r),t=0;return()=>Number.parseInt(e(`${n}${t++}`).slice(0,12),16)/2**48}export{i as a};
