import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as t}from"./chunk-N3M2DX7N.js";var n=class extends t{toolCalls;constructor({blame:s,message:e,traits:i},r,a=[]){let o=r.join(`
`);super(s,o.trim()===""?e:`${e} Its reply so far: ${o}`,i),this.toolCalls=a}};export{n as a};
