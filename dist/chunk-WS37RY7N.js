import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as n,b as t,e,f as i}from"./chunk-ZYIUTLVW.js";function o(r){return`${JSON.stringify(r,null,2)}
`}function s(r){return`${JSON.stringify({format:1,verdict:"errored",diagnostics:r},null,2)}
`}var a=()=>import("./html-IYFHXGZD.js"),l=[{name:"json",title:"JSON",render:o,renderDiagnostics:s},{name:"junit",title:"JUnit XML",render:n,renderDiagnostics:t},{name:"markdown",title:"Markdown",render:e,renderDiagnostics:i},{name:"html",title:"one HTML file",render:async r=>(await a()).renderOfflineReport(r),renderDiagnostics:async r=>(await a()).renderOfflineDiagnostics(r)}];export{l as a};
