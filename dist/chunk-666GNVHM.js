import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as r,e as s}from"./chunk-BMGF5QEI.js";function u(o){let t=o.map(n=>n.map(r)),e=t[0]?.map((n,i)=>t.reduce((m,p)=>Math.max(m,p[i]?.length??0),0))??[],a=t.map(n=>n.map((i,m)=>i.padEnd(e[m]??0)).join("  "));return s(a.map(n=>`${n.trimEnd()}
`).join(""))}function d(...o){return s(o.map(t=>`${r(t)}
`).join(""))}export{u as a,d as b};
