import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as t,b as n,e,f as i}from"./chunk-PJPVPMWE.js";function o(r){return`${JSON.stringify(r,null,2)}
`}function s(r){return`${JSON.stringify({format:1,verdict:"errored",diagnostics:r},null,2)}
`}var g=[{name:"json",title:"JSON",render:o,renderDiagnostics:s},{name:"junit",title:"JUnit XML",render:t,renderDiagnostics:n},{name:"markdown",title:"Markdown",render:e,renderDiagnostics:i}];export{g as a};
