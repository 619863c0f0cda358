import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as o}from"./chunk-JCFGRIFU.js";var s=(e,t)=>JSON.stringify(e,null,2).replaceAll(`
`,`
${"  ".repeat(t)}`);function*r(e){let t=Object.entries(e).filter(([,n])=>n!==void 0);for(let[n,[l,i]]of t.entries()){if(yield`${n===0?"{":","}
  ${JSON.stringify(l)}: `,!Array.isArray(i)||i.length===0){yield s(i,1);continue}for(let[p,f]of i.entries())yield`${p===0?"[":","}
    ${s(f,2)}`;yield`
  ]`}yield`
}
`}var a=async(e,t)=>(await import("./view-ZPYQWQGE.js")).reportView(e,t),d=()=>import("./junit-GBA72OAE.js"),c=()=>import("./markdown-T4FOXFSB.js"),m=()=>import("./html-4OPU6J4H.js"),g=[{name:"json",title:"JSON",render:r,renderDiagnostics:e=>r({format:o,verdict:"errored",diagnostics:e})},{name:"junit",title:"JUnit XML",render:async e=>(await d()).renderJunit(await a(e)),renderDiagnostics:async e=>(await d()).renderDiagnosticsJunit(e)},{name:"markdown",title:"Markdown",render:async(e,t,n)=>(await c()).renderMarkdown(await a(e,n)),renderDiagnostics:async e=>(await c()).renderDiagnosticsMarkdown(e)},{name:"html",title:"one HTML file",render:async(e,t)=>(await m()).offlineReportPieces(e,await t()),renderDiagnostics:async e=>(await m()).renderOfflineDiagnostics(e)}];export{g as a};
