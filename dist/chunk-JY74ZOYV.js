import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
function m(e,t){return[...Map.groupBy(e,t).values()]}export{m as a};
