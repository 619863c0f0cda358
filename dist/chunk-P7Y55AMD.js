import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
var r=class extends Error{name="HttpError";status;diagnostics;retryAfterSeconds;constructor(s,o,n){super(o),this.status=s,this.diagnostics=n}};function e(t){return t instanceof Error&&t.name==="HttpError"}export{r as a,e as b};
