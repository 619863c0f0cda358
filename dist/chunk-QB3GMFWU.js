import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
var s=class extends Error{name="Refusal";status;diagnostics;retryAfterSeconds;constructor(r,e,n){super(e),this.status=r,this.diagnostics=n}};function o(t){return t instanceof Error&&t.name==="Refusal"}export{s as a,o as b};
