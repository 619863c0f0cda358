import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as $,b as a,d as s,e as f,f as l}from"./chunk-BMGF5QEI.js";import"./chunk-7SUFPW6A.js";var k={ok:["green","ok"],failed:["red","FAIL"],warning:["yellow","warn"],skipped:["dim","skip"]},u=6,w=12,F=3e3,_=80,b=15e3,x=`Still waiting. A part that is slow or rate-limited gets as long as in a run.
`;async function*v(r,n){let t=()=>setInterval(n,b,x),e=t();try{for await(let i of r)clearInterval(e),yield i,e=t()}finally{clearInterval(e)}}function M(r,{paint:n,showPath:t}){let{part:e,name:i,status:y,message:T,answer:c,remedy:d,file:g,line:p}=r,[h,A]=k[y],o=g&&`${t(g)}${p?`:${p}`:""}`,m=i===void 0?o&&`${o}:`:`[${i}]`,E=c===void 0?"":`: "${a(s(c,_))}"`,S=[`${m?`${a(m)} `:""}${$(s(T,F)).trimEnd()}${E}`,...d?[`\u2192 ${a(d)}${i&&o?` (${a(o)})`:""}`]:[]].join(`
`),I=f(S).replaceAll(`
`,`
${" ".repeat(u+w)}`);return`${n(h,A.padEnd(u))}${e.replace("_"," ").padEnd(w)}${I}
`}function R(r){let n=e=>r.filter(({status:i})=>i===e).length,t=n("warning")>0?`, with ${l(n("warning"),"warning")}`:"";return n("failed")>0?`
${l(n("failed"),"check")} failed${t}. Fix what is marked, and run \`tableread doctor\` again.
`:`
No check failed${t}. Play the scenarios with \`tableread run\`.
`}export{M as renderFinding,R as renderTotals,v as withWaitNotices};
