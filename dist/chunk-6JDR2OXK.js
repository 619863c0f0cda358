import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
var r=class extends Error{name="Fault";blame;traits;constructor(t,e,o={}){super(e),this.blame=t,this.traits=o}};export{r as a};
