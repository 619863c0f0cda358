import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as v,e as S,f as u,j as p}from"./chunk-NI3ONTMM.js";var I={passed:"green",failed:"red",errored:"yellow"},b="\r\x1B[2K",N=1e4;function k(n,o){let s=n.isTTY&&process.env.TERM!=="dumb",w=performance.now(),t,a=0,l=0,$=!1,g=w,P=new Set;function _(e=""){let r=t?`${t.cursor}/${t.total_trials} trials`:"Starting";if(!s)return!e&&performance.now()-g<N?void 0:(g=performance.now(),void n.write(e||`  ${r}
`));let c=[r,a>0&&`${a} failed`,p((performance.now()-w)/1e3)].filter(Boolean).join(" \xB7 ").slice(0,(n.columns||80)-1);n.write(b+e+o("dim",c))}let L=s?setInterval(_,100).unref():void 0;return{update(e){let r=t?"":`Playing ${u(e.total_trials,"trial")}
`,d=t!==void 0&&!$&&e.total_trials>t.total_trials,c=d?`Playing ${e.total_trials-(t?.total_trials??0)} more, to settle a failure or fill the baseline
`:"";$||=d,t=e,a+=e.finished.filter(({side:i,status:f})=>i!=="baseline"&&f==="failed").length;let T=e.finished.map(({scenario:i,dataset:f,side:h,status:m,duration_seconds:E})=>{let y=`${h} ${m} ${f??i}`;if(P.has(y))return l++,"";P.add(y);let x=`(${h==="baseline"?"baseline, ":""}${p(E)})`,C=S(v(i));return`  ${o(I[m],m.padEnd(7))} ${C} ${o("dim",x)}
`});_(r+T.join("")+c)},close(){clearInterval(L);let e=l>0?`  ${o("dim",`and ${u(l,"more trial")} with the same outcomes`)}
`:"";n.write((s?b:"")+e+(t?`
`:""))}}}export{k as a};
