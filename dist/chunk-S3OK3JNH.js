import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as y,e as h,f as m,j as u}from"./chunk-NI3ONTMM.js";var b={passed:"green",failed:"red",errored:"yellow"},v="\r\x1B[2K",E=1e4;function C(r,o){let a=r.isTTY&&process.env.TERM!=="dumb",f=performance.now(),t,l=0,c=0,p=f,w=new Set;function $(e=""){let i=t?`${t.cursor}/${t.total_trials} trials`:"Starting";if(!a)return!e&&performance.now()-p<E?void 0:(p=performance.now(),void r.write(e||`  ${i}
`));let n=[i,l>0&&`${l} failed`,u((performance.now()-f)/1e3)].filter(Boolean).join(" \xB7 ").slice(0,(r.columns||80)-1);r.write(v+e+o("dim",n))}let S=a?setInterval($,100).unref():void 0;return{update(e){let i=t?"":`Playing ${m(e.total_trials,"trial")}
`;t=e,l+=e.finished.filter(({side:n,status:s})=>n!=="baseline"&&s==="failed").length;let g=e.finished.map(({scenario:n,side:s,status:d,duration_seconds:L})=>{let P=`${s} ${d} ${n}`;if(w.has(P))return c++,"";w.add(P);let T=`(${s==="baseline"?"baseline, ":""}${u(L)})`,_=h(y(n));return`  ${o(b[d],d.padEnd(7))} ${_} ${o("dim",T)}
`});$(i+g.join(""))},close(){clearInterval(S);let e=c>0?`  ${o("dim",`and ${m(c,"more trial")} with the same outcomes`)}
`:"";r.write((a?v:"")+e+(t?`
`:""))}}}export{C as a};
