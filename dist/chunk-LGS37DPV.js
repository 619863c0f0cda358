import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{c as b}from"./chunk-VUFKMAS5.js";import{b as L,e as _,f as s,j as w}from"./chunk-BMGF5QEI.js";var k={passed:"green",failed:"red",errored:"yellow"},S="\r\x1B[2K",A=1e4;function U(n,t){let o=n.isTTY&&process.env.TERM!=="dumb",y=performance.now(),i,l="Starting",d=0,u=0,g=!1,v=y,c="",P=new Set;function f(e=""){if(!o)return!e&&performance.now()-v<A?void 0:(v=performance.now(),void n.write(e||`  ${l}
`));let r=[l,d>0&&`${d} failed`,w((performance.now()-y)/1e3)].filter(Boolean).join(" \xB7 ").slice(0,(n.columns||80)-1);n.write(S+e+t("dim",r))}let N=o?setInterval(f,100).unref():void 0;return{update(e){let m=i?"":`${j(e)}
`,r=i!==void 0&&!g&&e.total_trials>i.total_trials,R=e.replays?"for the affected scenarios or to settle a failure":"to settle a failure or fill the baseline",T=r?`Playing ${e.total_trials-(i?.total_trials??0)} more, ${R}
`:"";g||=r,i=e,l=`${e.cursor}/${e.total_trials} trials`;let h=e.finished.filter(({side:a})=>a!=="replay");d+=h.filter(({side:a,status:$})=>a!=="baseline"&&$==="failed").length;let x=h.map(({scenario:a,dataset:$,side:C,status:p,duration_seconds:G})=>{let E=`${C} ${p} ${$??a}`;if(P.has(E))return u++,"";P.add(E);let I=`(${C==="baseline"?"baseline, ":""}${w(G)})`,O=_(L(a));return`  ${t(k[p],p.padEnd(7))} ${O} ${t("dim",I)}
`});f(m+x.join("")+(c&&`${c}
`)+T),c=""},countGraded({graded:e,failed:m,total:r}){l=`${e}${r?`/${r}`:""} conversations`,d=m,o||f()},announceCalls(e){f(`${t("yellow",b(e))}
`)},add(e){c+=`
${e.trimEnd()}
`},close(){clearInterval(N);let e=u>0?`  ${t("dim",`and ${s(u,"more trial")} with the same outcomes`)}
`:"";n.write((o?S:"")+e+(i?`
`:""))}}}function j({total_trials:n,replays:t}){if(!t)return`Playing ${s(n,"trial")}`;let o=n-t;return`Replaying ${s(t,"scenario")}${o>0?`, and playing ${s(o,"trial")}`:""}`}export{U as a};
