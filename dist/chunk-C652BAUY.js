import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
var t=class extends Error{name="Fault";blame;traits;constructor(e,o,n={}){super(o),this.blame=e,this.traits=n}};function a({blame:r}){return r==="agent"?"agent_connection":r}export{t as a,a as b};
