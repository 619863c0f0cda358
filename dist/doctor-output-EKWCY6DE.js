import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as m,b as t,d as s,e as u,f as d}from"./chunk-NI3ONTMM.js";import"./chunk-7SUFPW6A.js";var F={ok:["green","ok"],failed:["red","FAIL"],warning:["yellow","warn"],skipped:["dim","skip"]},f=6,w=12,_=3e3,b=80;function R(o,{paint:n,showPath:i}){let{part:a,name:e,status:h,message:k,answer:c,remedy:l,file:p,line:$}=o,[y,E]=F[h],r=p&&`${i(p)}${$?`:${$}`:""}`,g=e===void 0?r&&`${r}:`:`[${e}]`,S=c===void 0?"":`: "${t(s(c,b))}"`,T=[`${g?`${t(g)} `:""}${m(s(k,_)).trimEnd()}${S}`,...l?[`\u2192 ${t(l)}${e&&r?` (${t(r)})`:""}`]:[]].join(`
`),A=u(T).replaceAll(`
`,`
${" ".repeat(f+w)}`);return`${n(y,E.padEnd(f))}${a.replace("_"," ").padEnd(w)}${A}
`}function B(o){let n=a=>o.filter(({status:e})=>e===a).length,i=n("warning")>0?`, with ${d(n("warning"),"warning")}`:"";return n("failed")>0?`
${d(n("failed"),"check")} failed${i}. Fix what is marked, and run \`tableread doctor\` again.
`:`
No check failed${i}. Play the scenarios with \`tableread run\`.
`}export{R as renderFinding,B as renderTotals};
