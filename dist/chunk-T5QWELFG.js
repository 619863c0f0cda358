import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
function n(r){return r.map(t=>typeof t=="string"&&/^[A-Za-z_$][\w$]*$/.test(t)?`.${t}`:`[${JSON.stringify(t)}]`).join("").replace(/^\./,"")||"options"}function i(r,o,t){return{file:n(r),line:0,column:0,message:o,...t&&{hint:t}}}export{n as a,i as b};
