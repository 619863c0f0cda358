import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
var e=class extends Error{name="NetworkError";delivered;constructor(r,t){super(r),this.delivered=t}};export{e as a};
