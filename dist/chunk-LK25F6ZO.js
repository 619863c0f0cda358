import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as y,e as v,f as u,j as p}from"./chunk-NI3ONTMM.js";var C={passed:"green",failed:"red",errored:"yellow"},S="\r\x1B[2K",I=1e4;function R(n,o){let a=n.isTTY&&process.env.TERM!=="dumb",w=performance.now(),t,l=0,d=0,$=!1,g=w,P=new Set;function _(e=""){let r=t?`${t.cursor}/${t.total_trials} trials`:"Starting";if(!a)return!e&&performance.now()-g<I?void 0:(g=performance.now(),void n.write(e||`  ${r}
`));let f=[r,l>0&&`${l} failed`,p((performance.now()-w)/1e3)].filter(Boolean).join(" \xB7 ").slice(0,(n.columns||80)-1);n.write(S+e+o("dim",f))}let b=a?setInterval(_,100).unref():void 0;return{update(e){let r=t?"":`Playing ${u(e.total_trials,"trial")}
`,c=t!==void 0&&!$&&e.total_trials>t.total_trials,f=c?`Playing ${e.total_trials-(t?.total_trials??0)} more, to settle a failure or fill the baseline
`:"";$||=c,t=e,l+=e.finished.filter(({side:i,status:s})=>i!=="baseline"&&s==="failed").length;let L=e.finished.map(({scenario:i,side:s,status:m,duration_seconds:T})=>{let h=`${s} ${m} ${i}`;if(P.has(h))return d++,"";P.add(h);let E=`(${s==="baseline"?"baseline, ":""}${p(T)})`,x=v(y(i));return`  ${o(C[m],m.padEnd(7))} ${x} ${o("dim",E)}
`});_(r+L.join("")+f)},close(){clearInterval(b);let e=d>0?`  ${o("dim",`and ${u(d,"more trial")} with the same outcomes`)}
`:"";n.write((a?S:"")+e+(t?`
`:""))}}}export{R as a};
