import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as e,b as n,e as i,f as o}from"./chunk-DWXSIK4D.js";function s(r){return`${JSON.stringify(r,null,2)}
`}function a(r){return`${JSON.stringify({format:1,verdict:"errored",diagnostics:r},null,2)}
`}var d=()=>import("./html-4E6BGOI7.js"),l=[{name:"json",title:"JSON",render:s,renderDiagnostics:a},{name:"junit",title:"JUnit XML",render:e,renderDiagnostics:n},{name:"markdown",title:"Markdown",render:r=>i(r),renderDiagnostics:o},{name:"html",title:"one HTML file",render:async(r,t)=>(await d()).renderOfflineReport(r,await t()),renderDiagnostics:async r=>(await d()).renderOfflineDiagnostics(r)}];export{l as a};
