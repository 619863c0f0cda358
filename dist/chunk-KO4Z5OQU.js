import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as S,e as b,f as p,j as $}from"./chunk-BMGF5QEI.js";var N={passed:"green",failed:"red",errored:"yellow"},E="\r\x1B[2K",R=1e4;function A(n,o){let a=n.isTTY&&process.env.TERM!=="dumb",w=performance.now(),t,l=0,d=0,g=!1,P=w,r="",_=new Set;function h(e=""){let i=t?`${t.cursor}/${t.total_trials} trials`:"Starting";if(!a)return!e&&performance.now()-P<R?void 0:(P=performance.now(),void n.write(e||`  ${i}
`));let f=[i,l>0&&`${l} failed`,$((performance.now()-w)/1e3)].filter(Boolean).join(" \xB7 ").slice(0,(n.columns||80)-1);n.write(E+e+o("dim",f))}let L=a?setInterval(h,100).unref():void 0;return{update(e){let i=t?"":`Playing ${p(e.total_trials,"trial")}
`,c=t!==void 0&&!g&&e.total_trials>t.total_trials,f=c?`Playing ${e.total_trials-(t?.total_trials??0)} more, to settle a failure or fill the baseline
`:"";g||=c,t=e,l+=e.finished.filter(({side:s,status:m})=>s!=="baseline"&&m==="failed").length;let T=e.finished.map(({scenario:s,dataset:m,side:y,status:u,duration_seconds:x})=>{let v=`${y} ${u} ${m??s}`;if(_.has(v))return d++,"";_.add(v);let C=`(${y==="baseline"?"baseline, ":""}${$(x)})`,I=b(S(s));return`  ${o(N[u],u.padEnd(7))} ${I} ${o("dim",C)}
`});h(i+T.join("")+(r&&`${r}
`)+f),r=""},add(e){r+=`
${e.trimEnd()}
`},close(){clearInterval(L);let e=d>0?`  ${o("dim",`and ${p(d,"more trial")} with the same outcomes`)}
`:"";n.write((a?E:"")+e+(t?`
`:""))}}}export{A as a};
