import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as r}from"./chunk-SSNU3N2R.js";function a(e){let t=!1;return e.map(n=>{let{speech:s,thinking:i,endsInThinking:p}=r(n.text,t);return t=p,i===void 0?n:{...n,text:s,thinking:i,sent:n.text}})}function o(e){return e.flatMap(t=>t.role==="agent"&&t.sent===void 0?a([t]):t)}export{a,o as b};
