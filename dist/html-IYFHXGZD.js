import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as m,c as L,d as w,e as me}from"./chunk-NG6IERS3.js";import{a as nt}from"./chunk-B4RHG72Y.js";import{A as Y,E as Ue,F as Xe,L as Ye,M as Ze,N as Z,O as Q,P as Qe,a as He,c as ze,n as pe,p as Ve,q as ue,r as je,s as fe,v as X,w as Ke,x as R,y as Ge,z as Je}from"./chunk-3SG3XFJW.js";import"./chunk-L7AY5BTW.js";import{d as ee}from"./chunk-N2MEZDVE.js";import{m as et,p as tt}from"./chunk-273HN5NN.js";import"./chunk-RDGIJGGT.js";import{a as y,b as p,d as W,j as U}from"./chunk-22GW47P6.js";import{c as Fe}from"./chunk-MRCUT6RA.js";import{c as We}from"./chunk-FH2HBJHQ.js";import"./chunk-3GAUZUW3.js";import"./chunk-JOUCASGZ.js";import"./chunk-4OTMHKU4.js";var te=Symbol("RENDERER"),rt=Symbol("ERROR_HANDLER");var it=Symbol("INTERNAL");var P=Symbol("PERMALINK"),T=Symbol.for("hono.signal"),ne={},ge=Symbol("RENDERED_JSX");var rn=new Map([["className","class"],["htmlFor","for"],["crossOrigin","crossorigin"],["httpEquiv","http-equiv"],["itemProp","itemprop"],["fetchPriority","fetchpriority"],["noModule","nomodule"],["formAction","formaction"]]),be=e=>rn.get(e)||e,on=/[\s"'<>/=`\\\x00-\x1f\x7f-\x9f]/,he=new Set,ot=1024,sn=/^[!?]|[\s"'<>/=`\\\x00-\x1f\x7f-\x9f]/,st=new Set,an=256,D=(e,t,r)=>{e.size>=t&&e.clear(),e.add(r)},lt=e=>st.has(e)?!0:typeof e!="string"?!1:e.length===0?!0:sn.test(e)?!1:(D(st,an,e),!0),xe=e=>{if(he.has(e))return!0;let t=e.length;if(t===0)return!1;for(let r=0;r<t;r++){let i=e.charCodeAt(r);if(!(i>=97&&i<=122||i>=65&&i<=90||i>=48&&i<=57||i===45||i===95||i===46||i===58))return on.test(e)?!1:(D(he,ot,e),!0)}return D(he,ot,e),!0},ln=/[\s"'():;\\/\[\]{}\x00-\x1f\x7f-\x9f]/,ye=new Set,at=1024,cn=e=>{if(ye.has(e))return!0;let t=e.length;if(t===0)return!1;for(let r=0;r<t;r++){let i=e.charCodeAt(r);if(!(i>=97&&i<=122||i>=65&&i<=90||i>=48&&i<=57||i===45||i===95))return ln.test(e)?!1:(D(ye,at,e),!0)}return D(ye,at,e),!0},dn=/[;"'\\/\[\](){}]/,pn=e=>{if(!dn.test(e))return!1;let t=0,r=[];for(let i=0,o=e.length;i<o;i++){let s=e.charCodeAt(i);if(s===92){if(i===o-1)return!0;i++}else if(t!==0){if(s===10||s===12||s===13)return!0;s===t&&(t=0)}else if(s===47&&e.charCodeAt(i+1)===42){let a=e.indexOf("*/",i+2);if(a===-1)return!0;i=a+1}else if(s===34||s===39)t=s;else if(s===40)r.push(41);else if(s===91)r.push(93);else{if(s===123||s===125)return!0;if(s===41||s===93){if(r[r.length-1]!==s)return!0;r.pop()}else if(s===59&&r.length===0)return!0}}return t!==0||r.length!==0},ct=(e,t)=>{for(let[r,i]of Object.entries(e)){let o=r[0]==="-"||!/[A-Z]/.test(r)?r:r.replace(/[A-Z]/g,a=>`-${a.toLowerCase()}`);if(!cn(o))continue;if(i==null){t(o,null);continue}let s;if(typeof i=="number")s=o.match(/^(?:a|border-im|column(?:-c|s)|flex(?:$|-[^b])|grid-(?!.*gap)(?:ar|[^a])|font-w|li|or|sca|st|ta|wido|z)|ty$/)?`${i}`:`${i}px`;else if(typeof i=="string"){if(pn(i))continue;s=i}else continue;t(o,s)}};var ke=e=>(e[it]=!0,e);var dt=e=>({value:t,children:r})=>{if(!r)return;let i={children:[{tag:ke(()=>{e.push(t)}),props:{}}]};Array.isArray(r)?i.children.push(...r.flat()):i.children.push(r),i.children.push({tag:ke(()=>{e.pop()}),props:{}});let o={tag:"",props:i,type:""};return o[rt]=s=>{throw e.pop(),s},o};var C=[],pt=!1,ve,we,Se=0,Re=!1,Ce=()=>{if(pt)return ve;pt=!0;let e=globalThis,t;for(let r of[()=>e.process?.getBuiltinModule?.("node:async_hooks")?.AsyncLocalStorage,()=>e.process?.mainModule?.require?.("node:async_hooks")?.AsyncLocalStorage]){try{t=r()}catch{}if(t)break}return t&&(ve=new t),ve},B=()=>Ce()?.getStore()||we,ut=()=>{Se>0&&!Re&&(Re=!0,console.warn("hono/jsx: AsyncLocalStorage is unavailable in this runtime, so useContext() after an await in an async component falls back to the context default value during server-side rendering. To get provided values across await boundaries, use a runtime with AsyncLocalStorage (Node.js >= 20.16, Deno, Bun, or Cloudflare Workers with the nodejs_compat flag)."))},Te=(e,t)=>{if(!e)return ut(),t.values;let r=e.get(t);return r||(r=[t.values[0]],e.set(t,r)),r},ft=(e,t)=>{if(!e)return ut(),t.values.at(-1);let r=e.get(t);return r?.length?r.at(-1):t.values[0]},un=e=>(e?C.filter(t=>e.has(t)):C).map(t=>[t,ft(e,t)]),fn=(e,t,r)=>q(()=>{let i=B(),o=r.map(([a,l])=>{let c=Te(i,a);return c.push(l),c}),s=()=>{o.forEach(a=>{a.pop()})};try{let a=e();return a instanceof Promise?a.finally(s):(s(),a)}catch(a){throw s(),a}},t),q=(e,t)=>{if(B())return e();let r=t??new WeakMap,i=Ce();if(i)return i.run(r,e);we=r;let o;try{o=e()}finally{we=void 0}return!Re&&o instanceof Promise&&(Se++,o=o.finally(()=>{Se--})),o},mt=()=>{let e=B(),t=un(e);return r=>fn(r,e,t)},gt=e=>{let t=[e],r=(i=>{let o=()=>typeof i.children=="string"?F([i.children]):ht(i.children)?yt(i.children):i.children?(Array.isArray(i.children)?new Ee("",{},i.children):i.children).toString():m(""),s=B(),a=s&&Ce();if(s&&a){let d=new WeakMap;for(let f of C){let h=s.get(f);h&&d.set(f,[...h])}Te(d,r).push(i.value);let u=a.run(d,o);return u instanceof Promise?u.then(f=>m(f,f.callbacks)):m(u)}let l=Te(s,r);l.push(i.value);let c;try{c=o()}catch(d){throw l.pop(),d}return c instanceof Promise?c.finally(()=>l.pop()).then(d=>m(d,d.callbacks)):(l.pop(),m(c))});return r.values=t,r.Provider=r,r[te]=dt(t),C.push(r),r},I=e=>ft(B(),e);var Ae={title:[],script:["src"],style:["data-href"],link:["href"],meta:["name","httpEquiv","charset","itemProp"]},$e={},bt="data-precedence",xt=e=>e.rel==="stylesheet"&&"precedence"in e,kt=(e,t)=>e==="link"?t:Ae[e].length>0;var vt=Object.defineProperty,wt=(e,t)=>{let r={};for(var i in e)vt(r,i,{get:e[i],enumerable:!0});return t||vt(r,Symbol.toStringTag,{value:"Module"}),r};var H=e=>Array.isArray(e)?e:[e];var re=wt({button:()=>vn,form:()=>xn,input:()=>kn,link:()=>yn,meta:()=>bn,script:()=>gn,style:()=>hn,title:()=>mn}),St=new WeakMap,Rt=(e,t,r,i)=>({buffer:o,context:s})=>{if(!o)return;let a=St.get(s)||{};St.set(s,a);let l=a[e]||=[],c=!1,d=Ae[e],u=kt(e,i!==void 0);if(u){e:for(let[,f]of l)if(!(e==="link"&&!(f.rel==="stylesheet"&&f["data-precedence"]!==void 0))){for(let h of d)if((f?.[h]??null)===r?.[h]){c=!0;break e}}}if(c?o[0]=o[0].replaceAll(t,""):u||e==="link"?l.push([t,r,i]):l.unshift([t,r,i]),o[0].indexOf("</head>")!==-1){let f;if(e==="link"||i!==void 0){let h=[];f=l.map(([S,,N],qe)=>{if(N===void 0)return[S,Number.MAX_SAFE_INTEGER,qe];let de=h.indexOf(N);return de===-1&&(h.push(N),de=h.length-1),[S,de,qe]}).sort((S,N)=>S[1]-N[1]||S[2]-N[2]).map(([S])=>S)}else f=l.map(([h])=>h);f.forEach(h=>{o[0]=o[0].replaceAll(h,"")}),o[0]=o[0].replace(/(?=<\/head>)/,()=>f.join(""))}},z=(e,t,r)=>F([new b(e,r,H(t??[]))]),V=(e,t,r,i)=>{if("itemProp"in r)return z(e,t,r);let{precedence:o,blocking:s,...a}=r;o=i?o??"":void 0,i&&(a[bt]=o);let l=new b(e,a,H(t||[])).toString();return l instanceof Promise?l.then(c=>m(c,[...c.callbacks||[],Rt(e,c,a,o)])):m(l,[Rt(e,l,a,o)])},mn=({children:e,...t})=>{let r=ie();if(r){let i=I(r);if(i==="svg"||i==="head")return new b("title",t,H(e??[]))}return V("title",e,t,!1)},gn=({children:e,...t})=>{let r=ie();return["src","async"].some(i=>!t[i])||r&&I(r)==="head"?z("script",e,t):V("script",e,t,!1)},hn=({children:e,...t})=>["href","precedence"].every(r=>r in t)?(t["data-href"]=t.href,delete t.href,V("style",e,t,!0)):z("style",e,t),yn=({children:e,...t})=>["onLoad","onError"].some(r=>r in t)||t.rel==="stylesheet"&&(!("precedence"in t)||"disabled"in t)?z("link",e,t):V("link",e,t,xt(t)),bn=({children:e,...t})=>{let r=ie();return r&&I(r)==="head"?z("meta",e,t):V("meta",e,t,!1)},Tt=(e,{children:t,...r})=>new b(e,r,H(t??[])),xn=e=>(typeof e.action=="function"&&(e.action=P in e.action?e.action[P]:void 0),Tt("form",e)),Ct=(e,t)=>(typeof t.formAction=="function"&&(t.formAction=P in t.formAction?t.formAction[P]:void 0),Tt(e,t)),kn=e=>Ct("input",e),vn=e=>Ct("button",e);var Ot=e=>ne.r?ne.r(()=>e.value):e.value,j,ie=()=>j,wn=e=>/[A-Z]/.test(e)&&e.match(/^(?:al|basel|clip(?:Path|Rule)$|co|do|fill|fl|fo|gl|let|lig|i|marker[EMS]|o|pai|pointe|sh|st[or]|text[^L]|tr|u|ve|w)/)?e.replace(/([A-Z])/g,"-$1").toLowerCase():e,Sn=["area","base","br","col","embed","hr","img","input","keygen","link","meta","param","source","track","wbr"],Rn=new Set(["allowfullscreen","async","autofocus","autoplay","checked","controls","default","defer","disabled","download","formnovalidate","hidden","inert","ismap","itemscope","loop","multiple","muted","nomodule","novalidate","open","playsinline","readonly","required","reversed","selected","shadowrootclonable","shadowrootdelegatesfocus","shadowrootserializable"]),Et=(e,t)=>e.then(r=>{if(typeof r!="string"&&!Array.isArray(r)&&!(r instanceof b)&&!r?.[T])return r;let i=Array.isArray(r)?r:[r],o=()=>{let s=[""];return E(i,s),s.length===1?m(s[0],s.callbacks):L(s,s.callbacks)};return t?t(o):q(o)}),Nt=e=>(e[ge]=!0,e),At=e=>e instanceof String&&e.isEscaped&&!(ge in e),$t=e=>{let t=e.toString();return t instanceof Promise?t.then(String):String(t)},Lt=(e,t,r,i,o)=>{if(!(r==="ref"||i===null||i===void 0)){if(typeof i=="boolean"&&Rn.has(r)){i&&(e[0]+=`${t}${r}=""`);return}if(typeof i=="function"){if(!r.startsWith("on"))throw new Error(`Invalid prop '${r}' of type 'function' supplied to ${o?`'${o}'`:"a JSX element"}.`);return}if(e[0]+=`${t}${r}="`,r==="style"&&typeof i=="object"){let s="";ct(i,(a,l)=>{l!=null&&(s+=`${s?";":""}${a}:${l}`)}),w(s,e)}else if(typeof i=="string")w(i,e);else if(typeof i=="number"||At(i))e[0]+=`${i}`;else{let s=i instanceof Promise?i.then(a=>typeof a=="object"&&a!==null&&!At(a)?$t(a):a):$t(i);if(s instanceof Promise){e.unshift('"',s);return}w(s,e)}e[0]+='"'}},E=(e,t)=>{for(let r=0,i=e.length;r<i;r++){let o=e[r];if(typeof o=="string")w(o,t);else{if(typeof o=="boolean"||o===null||o===void 0)continue;if(o instanceof b)o.toStringToBuffer(t);else if(typeof o=="number")t[0]+=o;else if(o.isEscaped){t[0]+=o;let s=o.callbacks;s&&(t.callbacks||=[],t.callbacks.push(...s))}else o instanceof Promise?t.unshift("",o):Array.isArray(o)?E(o,t):o[T]&&E([Ot(o)],t)}}},F=e=>q(()=>{let t=[""];return E(e,t),t.length===1?m(t[0],t.callbacks):L(t,t.callbacks)}),ht=e=>typeof e=="object"&&e!==null&&!Array.isArray(e)&&!(e instanceof b)&&!(e instanceof Promise)&&!e.isEscaped&&typeof e.toString=="function",yt=e=>{let t=e.toString(),r=i=>F([String(i)]);return t instanceof Promise?t.then(r):r(t)},b=class{tag;props;key;children;isEscaped=!0;constructor(e,t,r){if(typeof e!="function"&&!lt(e))throw new Error(`Invalid JSX tag name: ${e}`);this.tag=e,this.props=t,this.children=r}get type(){return this.tag}get ref(){return this.props.ref||null}toString(){return q(()=>{let t=[""];return this.toStringToBuffer(t),t.length===1?"callbacks"in t?me(m(t[0],t.callbacks)).toString():t[0]:L(t,t.callbacks).then(Nt)})}toStringToBuffer(e){let t=this.tag,r=this.props,{children:i}=this;e[0]+=`<${t}`;let o=t==="svg"||j&&I(j)==="svg"?s=>wn(be(s)):s=>be(s);for(let[s,a]of Object.entries(r))if(s=o(s),!!xe(s)&&(typeof a=="object"&&a!==null&&a[T]&&(a=Ot(a)),s!=="children"))if(s==="dangerouslySetInnerHTML"&&typeof a=="object"&&a!==null&&"__html"in a){if(i.length>0)throw new Error("Can only set one of `children` or `props.dangerouslySetInnerHTML`.");i=[m(a.__html)]}else Lt(e," ",s,a,t);if(Sn.includes(t)&&i.length===0){e[0]+="/>";return}e[0]+=">",E(i,e),e[0]+=`</${t}>`}},_e=class extends b{toStringToBuffer(e){let{children:t}=this,r={...this.props};t.length&&(r.children=t.length===1?t[0]:t);let i=ne.r,o=i?i(()=>this.tag.call(null,r)):this.tag.call(null,r);typeof o=="boolean"||o==null||(o instanceof Promise?C.length===0?e.unshift("",Et(o)):e.unshift("",Et(o,mt())):o instanceof b?o.toStringToBuffer(e):Array.isArray(o)||o[T]?E([o],e):typeof o=="number"||o.isEscaped?(e[0]+=o,o.callbacks&&(e.callbacks||=[],e.callbacks.push(...o.callbacks))):w(o,e))}},Ee=class extends b{toStringToBuffer(e){E(this.children,e)}};var _t=!1,oe=(e,t,r)=>{if(!_t){for(let i in $e)re[i][te]=$e[i];_t=!0}return typeof e=="function"?new _e(e,t,r):re[e]?new _e(re[e],t,r):e==="svg"||e==="head"?(j||=gt(""),new b(e,t,[new _e(j,{value:e},r)])):new b(e,t,r)};var g=({children:e})=>new Ee("",{children:e},Array.isArray(e)?e:e?[e]:[]);function n(e,t,r){let i;if(!t||!("children"in t))i=oe(e,t,[]);else{let o=t.children;i=Array.isArray(o)?oe(e,t,o):oe(e,t,[o])}return i.key=r,i}var K={passed:"\u2713",failed:"\u2715",flaky:"~",errored:"!",skipped:"\u2013",running:"\u2026"};function A({tone:e,children:t}){return n("span",{class:`badge ${e}`,children:t})}function $({tone:e}){return n("span",{class:`glyph ${e}`,role:"img","aria-label":e,children:K[e]})}function x({of:e}){return n("ul",{class:"facts",children:e.map(t=>t&&n("li",{children:p(t)}))})}function se({of:e}){return n(g,{children:e.map(t=>t&&n("p",{class:"note text",children:y(t)}))})}function M({created_at:e}){return`${e.slice(0,16).replace("T"," ")} UTC`}function G({branch:e,commit:t,dirty:r}){return p([e,t?.slice(0,7),r&&"(uncommitted changes)"].filter(Boolean).join(" "))}function k(e){return e<1e3?`${Math.round(e)} ms`:`${(e/1e3).toFixed(2)} s`}function v(e,t){return`${(t>0?100*e/t:0).toFixed(2)}%`}function ae({title:e,points:t,show:r,top:i}){let o=t.flatMap(({value:c})=>c??[]),s=o.at(-1),a=i??Math.max(0,...o),l=t.map(({label:c,value:d},u)=>d===void 0?void 0:{x:t.length>1?v(u,t.length-1):"50%",y:a>0?v(a-d,a):"100%",label:`${c}: ${r(d)}`});return n("figure",{class:"panel plot",children:[n("figcaption",{children:[e," ",n("b",{children:s===void 0?"\u2013":r(s)})]}),s===void 0?n("p",{class:"quiet",children:"None of these runs measured it."}):n("svg",{role:"img","aria-label":`${e}, oldest run first: ${o.map(r).join(", ")}`,children:[n("line",{class:"axis",x2:"100%"}),n("line",{class:"axis",x2:"100%",y1:"100%",y2:"100%"}),n("text",{y:"-7",children:r(a)}),n("text",{y:"100%",dy:"15",children:"0"}),l.map((c,d)=>{let u=l[d-1];return c&&u&&n("line",{x1:u.x,y1:u.y,x2:c.x,y2:c.y})}),l.map(c=>c&&n("circle",{cx:c.x,cy:c.y,r:"3.5",children:n("title",{children:c.label})}))]})]})}var Oe={regressed:{label:"Regressed",tone:"failed"},blocking:{label:"Failed",tone:"failed"},errored:{label:"Errored",tone:"errored"},flaky:{label:"Flaky",tone:"flaky"},known_failure:{label:"Known failure",tone:"flaky"},tolerated:{label:"Not blocking",tone:"flaky"},fixed:{label:"Fixed",tone:"passed"},passed:{label:"Passed",tone:"passed"},waiting:{label:"Waiting",tone:"running"},skipped:{label:"Skipped",tone:"skipped"}},Tn=300;function Cn(e,t){return t&&e.status==="errored"&&e.errored_trials===0?"waiting":pe(e)}function It(e,t){let r=e.map((o,s)=>({scenario:o,index:s})),i=Map.groupBy(r,({scenario:o})=>Cn(o,t));return Object.entries(Oe).flatMap(([o,s])=>{let a=i.get(o);return a?[{kind:o,...s,members:a}]:[]})}function Mt({result:e,groups:t,links:r,going:i}){let o=e.scenarios.some(a=>fe(a)!==void 0),s=[...new Set(e.scenarios.flatMap(a=>a.tags.map(p)))].sort();return n("section",{"aria-label":"Scenarios",children:[n("div",{class:i?"filters scripted":"filters",children:[n("fieldset",{id:"kinds",class:"chips","aria-label":"Status",children:[n(Pt,{kind:"all",label:"All",count:e.scenarios.length}),t.map(({kind:a,label:l,members:c})=>n(Pt,{kind:a,label:l,count:c.length}))]}),n("select",{id:"tag",class:"scripted","aria-label":"Tag",hidden:s.length===0,children:[n("option",{value:"",children:"All tags"}),s.map(a=>n("option",{value:a,children:a}))]}),n("input",{id:"search",class:"scripted",type:"search","aria-label":"Search scenarios",placeholder:"Search (press /)"})]}),n("div",{class:"panel flush",children:[n("table",{id:"scenarios",class:"list",children:[n("thead",{children:n("tr",{children:[n("th",{class:"status",children:"Status"}),n("th",{children:"Scenario"}),o&&n("th",{class:"number",children:"Baseline"}),n("th",{class:"number",children:o?"This run":"Passed"})]})}),t.map(a=>n("tbody",{"data-kind":a.kind,children:a.members.map(({scenario:l,index:c})=>n("tr",{"data-tags":JSON.stringify(l.tags.map(p)),children:[n("td",{children:n(A,{tone:a.tone,children:a.label})}),n(En,{scenario:l,reason:a.kind==="waiting"?void 0:An(l),linkTo:d=>r.trial(e.run_id,c,d)}),o&&n("td",{class:"number quiet",children:fe(l)??"\u2013"}),n("td",{class:"number",children:ue(l)>0?je(l):"\u2013"})]}))}))]}),n("p",{id:"shown",class:"quiet",role:"status"})]})]})}function Pt({kind:e,label:t,count:r}){return n("label",{children:[n("input",{type:"radio",name:"kind",id:`kind-${e}`,value:e,checked:e==="all"}),t," ",n("b",{children:r})]})}function En(e){let{scenario:t,reason:r,linkTo:i}=e,o=ue(t)+t.errored_trials>0,s=["failed","errored"].map(l=>t.trials.findIndex(({status:c})=>c===l)),a=p(t.name);return n("td",{children:[o?n("a",{class:"name",href:i(s.find(l=>l>=0)??0),children:a}):n("span",{class:"name",children:a})," ",t.tags.map(l=>n("span",{class:"tag",children:`${p(l)} `})),t.answers?.some(({changed:l})=>l)&&n("span",{class:"tag changed",children:"answers changed "}),r&&n("p",{children:`${W(p(r),Tn)} `}),n("p",{class:"quiet",children:p([`${t.file}:${t.line}`,t.description].filter(Boolean).join(" \xB7 "))})]})}function An(e){if(e.status==="skipped")return e.skip_reason;if(pe(e)!=="passed")return ze(e)[0]?.headline??X(e)}function J(e){return!ee(e.status)&&!e.interrupted}function Ne({result:e,links:t,progress:r}){let i=J(e),o=It(e.scenarios,i),s=i?"running":e.verdict;return n("div",{id:"run",children:[n("section",{id:"summary",class:"panel summary",children:[n("div",{class:"heading",children:[n($,{tone:s}),n("div",{children:[n("h1",{children:i?$n(e,r):R(e)}),n(x,{of:[`suite ${e.suite}`,`agent ${e.agent}${e.version===null?"":` (${e.version})`}`,G(e),Je(e,p)]})]})]}),i?n("progress",{"aria-label":"Trials finished",value:r?.finished,max:r?.total}):n(_n,{groups:o,total:e.scenarios.length}),n(x,{of:[M(e),Y(e.duration_seconds),...Q(e.usage),Ye(e),`run ${e.run_id}`]}),n(se,{of:[e.interrupted&&`The run was interrupted. Go on with: tableread resume ${e.run_id}`,e.stopped?.message,Qe(e),Ke(e,p),...e.notes]})]}),n(Mt,{result:e,groups:o,links:t,going:i})]})}function $n({status:e},t){return e==="queued"?"Waiting to start":t?`Running: ${t.finished} of ${t.total} trials finished`:"Running"}function _n({groups:e,total:t}){let r=0;return n("svg",{class:"shares","aria-hidden":"true",children:e.map(({tone:i,members:o})=>{let s=v(r,t);return r+=o.length,n("rect",{class:i,x:s,width:v(o.length,t),height:"100%"})})})}function Dt({history:e,links:t,suites:r,suite:i}){let o=e.filter(({run:a})=>ee(a.status)).reverse(),s=a=>o.map(l=>({label:M(l.run),value:a(l)??void 0}));return n(g,{children:[n("div",{class:"filters",children:[n("h1",{children:["History of ",p(i)]}),t.history&&r.length>1&&n("nav",{class:"chips","aria-label":"Suites",children:r.map(a=>n("a",{href:t.history?.(a),"aria-current":a===i?"page":void 0,children:p(a)}))})]}),o.length>0&&n(g,{children:[n("div",{class:"plots",children:[n(ae,{title:"Trials passed",points:s(Nn),show:Ve,top:1}),n(ae,{title:"Cost of a run",points:s(({run:a})=>Fe(a.usage).cost_usd),show:On}),n(ae,{title:"Latency of a turn",points:s(a=>a.latency_ms),show:k})]}),n(Pn,{history:o,links:t})]}),e.length>0?n(Mn,{history:e,links:t}):n("p",{class:"panel",children:["No runs yet. Start one with ",n("code",{children:"tableread run"}),"."]})]})}var On=e=>`$${Number(e.toPrecision(3))}`;function Nn({scenarios:e}){let t=e.reduce((i,o)=>i+o.passed_trials,0),r=e.reduce((i,o)=>i+o.failed_trials,0);return t+r>0?t/(t+r):void 0}function Ln(e){let t=e.flatMap(o=>o&&o.passed_trials+o.failed_trials>0?[o.status]:[]),r=t.filter(o=>o==="passed"||o==="failed");return r.filter((o,s)=>s>0&&o!==r[s-1]).length+t.filter(o=>o==="flaky").length}function Pn({history:e,links:t}){let r=e.map(({scenarios:o})=>new Map(o.map(s=>[s.name,s]))),i=[...new Set(r.toReversed().flatMap(o=>[...o.keys()]))].map(o=>{let s=r.map(a=>a.get(o));return{name:o,cells:s,flips:Ln(s),failures:s.filter(a=>a?.failed_trials).length}}).sort((o,s)=>s.flips-o.flips||s.failures-o.failures);return n("section",{class:"panel",children:[n("h2",{children:"Scenarios by run"}),n(x,{of:["least steady first","newest run on the right","\u2713 passed","\u2715 failed","~ flaky","! errored","\u2013 skipped"]}),n("div",{class:"scroll",children:n("table",{class:"grid",children:[n("thead",{children:n("tr",{children:[n("th",{children:"Scenario"}),e.map(({run:o},s)=>n("th",{children:n("a",{href:t.run(o.run_id),title:`${M(o)} ${G(o)}`,children:s+1})})),n("td",{})]})}),n("tbody",{children:i.map(o=>n("tr",{children:[n("th",{scope:"row",children:p(o.name)}),o.cells.map(In),n("td",{class:"flips",children:o.flips>0&&U(o.flips,"flip")})]}))})]})})]})}function In(e){if(!e)return n("td",{});let{status:t,passed_trials:r,failed_trials:i,blocking:o}=e,s=i>0?`${r}/${r+i} passed${o?", blocking":""}`:void 0;return n("td",{class:t,title:s,children:K[t]})}function Mn({history:e,links:t}){return n("section",{class:"panel flush",children:n("table",{class:"list",children:[n("thead",{children:n("tr",{children:[n("th",{class:"status",children:"Verdict"}),n("th",{children:"Run"}),n("th",{class:"number",children:"Time"})]})}),n("tbody",{children:e.map(({run:r})=>{let i=J(r),o=i?"running":r.verdict;return n("tr",{children:[n("td",{children:n(A,{tone:o,children:o})}),n("td",{children:[n("a",{class:"name",href:t.run(r.run_id),children:R(r)}),n(x,{of:[M(r),G(r),r.agent,r.version,...i?[]:Ge(r)]})]}),n("td",{class:"number",children:Y(r.duration_seconds)})]})})})]})})}function Le(e,t){return`s-${e}-t-${t}`}var Pe={run:()=>"#run",trial:(e,t,r)=>`#${Le(t,r)}`};var Ie=`
const byId = (id) => document.getElementById(id);
const chosenKind = () => document.querySelector("[name=kind]:checked").value;
const plain = (text) => text.toLowerCase().replaceAll("_", " ");
document.documentElement.classList.add("js");

function filter() {
  if (!byId("scenarios")) return;
  const [kind, tag] = [chosenKind(), byId("tag").value];
  const words = plain(byId("search").value).split(" ");
  const rows = document.querySelectorAll("#scenarios tbody tr");
  let shown = 0;
  for (const row of rows) {
    const text = plain(row.cells[1].textContent);
    row.hidden = !words.every((word) => text.includes(word)) || (tag !== "" && !JSON.parse(row.dataset.tags).includes(tag));
    if (!row.hidden && (kind === "all" || kind === row.parentNode.dataset.kind)) shown++;
  }
  const some = shown > 0 ? shown + " of " + rows.length + " scenarios" : "No scenario matches.";
  byId("shown").textContent = shown === rows.length ? "" : some;
}
addEventListener("input", filter);
addEventListener("pageshow", filter);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("[type=search], select")) return;
  if (event.key === "/" && byId("search")?.offsetParent) {
    event.preventDefault();
    byId("search").focus();
  }
  const step = { j: 1, k: -1 }[event.key];
  if (!step) return;
  const links = [...document.querySelectorAll("a.name")].filter((link) => link.offsetParent);
  links[links.indexOf(document.activeElement) + step]?.focus();
});

addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const command = target.closest("section").querySelector("pre");
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Selected";
  }
});

function adopt(page) {
  const [kind, tag, focused] = [chosenKind(), byId("tag").value, document.activeElement];
  const chosenChip = byId("kind-" + kind).parentNode;
  for (const id of ["summary", "kinds", "scenarios"]) byId(id).replaceWith(page.getElementById(id));
  if (byId("tag").innerHTML !== page.getElementById("tag").innerHTML) byId("tag").replaceWith(page.getElementById("tag"));
  if (!byId("kind-" + kind)) {
    chosenChip.querySelector("b").textContent = "0";
    byId("kinds").append(chosenChip);
  }
  byId("kind-" + kind).checked = true;
  byId("tag").value = tag;
  filter();
  if (!focused.isConnected || focused.name === "kind") {
    (byId(focused.id) ?? [...document.links].find((link) => link.href === focused.href))?.focus({ preventScroll: true });
  }
  document.title = page.title;
  document.body.toggleAttribute("data-live", "live" in page.body.dataset);
}

async function refresh() {
  const response = await fetch(location.href, { cache: "no-store" }).catch(() => undefined);
  // The link has expired or the run is gone, and the server's page says which.
  if ([401, 403, 404, 410].includes(response?.status)) return location.reload();
  const text = response?.ok && (await response.text().catch(() => undefined));
  if (text) adopt(new DOMParser().parseFromString(text, "text/html"));
  refreshSoon();
}

function refreshSoon() {
  if ("live" in document.body.dataset) setTimeout(refresh, 2000);
}
refreshSoon();
`;var Dn=`
:root { color-scheme: light dark;
  --page: light-dark(#f6f6f9, #101116); --panel: light-dark(#fff, #191a21); --sunk: light-dark(#f1f1f5, #23252e);
  --line: light-dark(#e1e2e9, #2f313c); --ink: light-dark(#1b1c24, #e9eaf0); --quiet: light-dark(#5f6272, #a0a3b3);
  --accent: light-dark(#4f46d6, #a5a1ff); --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace }
.passed, ins { --tone: light-dark(#12733f, #5fd394); --wash: light-dark(#e3f5ea, #16301f) }
.failed, del, .fault { --tone: light-dark(#bf2434, #ff8d94); --wash: light-dark(#fdecee, #381c21) }
.flaky { --tone: light-dark(#8a5700, #f0bd5a); --wash: light-dark(#fdf1d4, #362b12) }
.errored { --tone: light-dark(#9130a8, #e19cf3); --wash: light-dark(#f8eafc, #321d39) }
.skipped { --tone: var(--quiet); --wash: var(--sunk) }
.running { --tone: var(--accent); --wash: light-dark(#ecebfd, #262546) }
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 14px/1.5 Inter, system-ui, -apple-system, "Segoe UI", sans-serif }
h1, h2, p, ul, ol, dl, dd, pre, figure, fieldset { margin: 0; padding: 0; border: 0 }
ul { list-style: none }
h1 { font-size: 21px; line-height: 1.3; letter-spacing: -.015em }
h2 { font-size: 14px; margin-bottom: 10px; display: flex; gap: 12px; justify-content: space-between; align-items: baseline }
a { color: var(--accent); text-decoration: none }
a:hover, dd a, .sources a { text-decoration: underline }
:focus-visible, .chips label:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: 2px }
code, pre { font: 12.5px/1.6 var(--mono) }
mark { background: light-dark(#ffe58a, #6b5410); color: var(--ink); border-radius: 3px }
dl { display: grid; grid-template-columns: fit-content(35%) minmax(0, 1fr); gap: 2px 12px; align-items: baseline }
dt, .quiet, .facts { color: var(--quiet); font-size: 12.5px; font-weight: 400 }
table { border-collapse: collapse; width: 100% }
th { text-align: left; font-size: 12px; font-weight: 500; color: var(--quiet) }
button, select, [type=search] { font: inherit; color: inherit; background: var(--panel); border: 1px solid var(--line);
  border-radius: 8px; padding: 5px 10px; max-width: 100% }
button { font-size: 12px; font-weight: 500; padding: 2px 10px; cursor: pointer }
rect { fill: var(--tone) }
[hidden], html:not(.js) .scripted { display: none }
.text { white-space: pre-wrap }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.top, main { max-width: 1120px; margin: auto; padding: 0 20px }
main { padding-bottom: 40px }
.top { display: flex; justify-content: space-between; align-items: center; height: 56px }
.brand { display: flex; gap: 8px; align-items: center; font-weight: 650; font-size: 15px }
.brand svg { width: 20px; height: 20px; fill: var(--accent) }
.panel { background: var(--panel); border: 1px solid var(--line); border-radius: 12px; padding: 16px 18px; margin-bottom: 16px }
.flush { padding: 0; overflow: hidden }
.problem { max-width: 640px; margin: 10vh auto; padding: 28px; display: grid; gap: 10px }
.badge { background: var(--wash); color: var(--tone); border-radius: 6px; padding: 2px 8px; font-size: 12px; font-weight: 600 }
.glyph { flex: none; display: grid; place-items: center; width: 1.7em; height: 1.7em; border-radius: 50%; font-size: 11px;
  font-weight: 700; background: var(--tone); color: var(--panel); margin-top: 1px }
.facts { display: flex; flex-wrap: wrap; column-gap: 8px }
.facts li:not(:last-child)::after { content: "\xB7"; margin-left: 8px }
.summary { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px }
.heading { display: flex; gap: 14px; align-items: center }
.heading .glyph { font-size: 22px }
.note { background: var(--sunk); border-radius: 8px; padding: 8px 12px }
`,Bn=`
.shares { opacity: .85 }
.shares, progress { width: 100%; height: 8px; border-radius: 4px; display: block }
progress { appearance: none; border: 0; overflow: hidden; background: var(--sunk) }
::-webkit-progress-bar { background: var(--sunk) }
::-webkit-progress-value { background: var(--accent) }
::-moz-progress-bar { background: var(--accent) }
.filters, .chips { display: flex; flex-wrap: wrap; gap: 6px; align-items: center }
.filters { margin: 20px 0 12px }
.filters > :first-child { margin-right: auto }
.chips > * { position: relative; padding: 4px 12px; border: 1px solid var(--line); border-radius: 16px; cursor: pointer;
  background: var(--panel); color: inherit; font-size: 13px }
.chips input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: pointer }
.chips > :has(:checked), .chips > [aria-current] { background: var(--ink); border-color: var(--ink); color: var(--panel) }
.list { table-layout: fixed }
.list th, .list td { padding: 9px 16px; vertical-align: baseline }
.list td { border-top: 1px solid var(--line) }
.list tbody tr:hover, .list tbody tr:focus-within { background: var(--page) }
.list .status { width: 132px }
.list th.number { width: 104px }
.list .badge { white-space: nowrap; display: inline-block }
.list .badge::first-letter { text-transform: uppercase }
.name { font-weight: 600; color: inherit; margin-right: 4px }
a.name:hover { color: var(--accent) }
.tag { display: inline-block; font-size: 11.5px; color: var(--quiet); border: 1px solid var(--line); border-radius: 10px;
  padding: 0 7px; margin-right: 4px }
.changed { color: var(--accent) }
#shown:not(:empty) { padding: 12px 16px; border-top: 1px solid var(--line); text-align: center }
${Object.keys(Oe).map(e=>`#run:has(#kind-${e}:checked) tbody:not([data-kind=${e}])`).join(`,
`)} { display: none }
.offline .trial:not(:target, :has(:target)), .offline main:has(.trial:target, .check:target) #run { display: none }
#run, .trial { scroll-margin-top: 100px }
`,qn=`
.back { display: inline-block; margin-bottom: 10px }
.columns { display: grid; grid-template-columns: minmax(0, 1fr) 340px; column-gap: 16px }
.standing, .pager { display: flex; flex-wrap: wrap; gap: 4px; align-items: center }
.standing { gap: 6px 12px }
.pager a { background: var(--wash); color: var(--tone); border-radius: 6px; padding: 3px 8px; font-size: 12px; font-weight: 600 }
.pager [aria-current] { background: var(--tone); color: var(--panel) }
.turn { display: flex; flex-direction: column; gap: 8px; margin-top: 14px }
.turn > .facts { align-items: center; font-size: 12px }
.turn > .facts li:first-child { font-weight: 600 }
.turn > .facts::after { content: ""; flex: 1; border-top: 1px solid var(--line) }
.message { display: flex; flex-direction: column; gap: 4px; align-items: start; max-width: 85% }
.message > * { max-width: 100% }
.caller { align-self: end; align-items: end }
.who { font-size: 11.5px; color: var(--quiet); margin-bottom: -2px }
.bubble { background: var(--sunk); padding: 8px 13px; border-radius: 4px 16px 16px }
.bubble code { display: block }
.caller .bubble { background: light-dark(#e7e5fd, #33306b); border-radius: 16px 4px 16px 16px }
.labels { display: flex; flex-wrap: wrap; gap: 6px }
.labels li { border: 1px solid var(--accent); color: var(--accent); border-radius: 14px; padding: 2px 12px; font-size: 13px }
.card, .tool { border: 1px solid var(--line); border-radius: 10px; padding: 8px 12px }
.sources { padding-left: 22px; font-size: 12.5px }
.tool summary { cursor: pointer }
.tool summary code { font-weight: 700 }
.tool .badge { margin-left: 8px }
.tool dl { margin-top: 6px }
.state { padding: 0 13px; font-size: 13px }
.check, .checks li { display: flex; gap: 9px }
.check { border-radius: 10px; padding: 4px 12px; scroll-margin: 30vh }
.check > div { flex: 1; min-width: 0 }
.check.failed, .check.errored { background: var(--wash); padding: 10px 12px }
.check b { color: var(--tone) }
.check dl:not(:empty) { margin: 4px 0; font-size: 13px }
.check:target { outline: 2px solid var(--tone) }
.checks { display: grid; gap: 8px }
.checks a { color: inherit }
.diff dl { row-gap: 8px }
ins, del { background: var(--wash); color: var(--tone); border-radius: 3px; padding: 0 2px }
.timeline { font-size: 12.5px }
.timeline td, .timeline th { padding: 2px 0 }
.timeline .number, .bar { padding-left: 10px !important }
.timeline td:first-child { min-width: 84px }
.bar { width: 40%; --tone: var(--quiet) }
.bar svg { display: block; width: 100%; height: 8px; background: var(--sunk); border-radius: 2px }
.step-agent { --tone: var(--accent) }
.step-tool { --tone: light-dark(#0c8f9c, #5cd3df) }
.fault { color: var(--tone) }
.command { background: var(--sunk); border-radius: 8px; padding: 8px 10px; white-space: pre-wrap; margin-bottom: 8px }
`,Fn=`
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(240px, 1fr)); column-gap: 16px }
figcaption { display: flex; justify-content: space-between; align-items: baseline; font-weight: 600 }
figcaption b { font-size: 20px }
.plot svg { display: block; width: 100%; height: 80px; margin: 24px 0 14px; overflow: visible }
.plot line { stroke: var(--accent); stroke-width: 2 }
.plot .axis { stroke: var(--line); stroke-width: 1 }
.plot circle { fill: var(--accent); stroke: var(--panel) }
.plot text { fill: var(--quiet); font-size: 11px }
.scroll { overflow: auto; max-height: 70vh; margin-top: 10px }
.grid { width: auto; border-collapse: separate; border-spacing: 3px; white-space: nowrap; font-size: 12px }
.grid td { min-width: 24px; height: 24px; text-align: center; border-radius: 5px; background: var(--wash); color: var(--tone) }
.grid .failed, .grid .flaky, .grid .errored { background: var(--tone); color: var(--panel); font-weight: 700 }
.grid thead th { position: sticky; top: 0; background: var(--panel) }
.grid thead th + th { text-align: center }
.grid tbody th { position: sticky; left: 0; background: var(--panel); color: inherit; font-size: 13px; padding-right: 12px;
  max-width: 40vw; overflow: hidden; text-overflow: ellipsis }
.grid .flips { color: var(--quiet); text-align: left; padding-left: 8px }
`,Hn=`
@media (max-width: 860px) { .columns { grid-template-columns: minmax(0, 1fr) } }
@media (max-width: 600px) {
  .top, main { padding-inline: 10px }
  .panel:not(.flush) { padding: 12px }
  h1 { font-size: 18px }
  .chips { width: 100% }
  #search { flex: 1; min-width: 0; font-size: 16px }
  .message { max-width: 94% }
  .list, .list thead, .list tbody { display: block }
  .list tr { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px 10px; padding: 10px 12px }
  .list tbody tr { border-top: 1px solid var(--line) }
  .list tr[hidden], .list th:nth-child(2) { display: none }
  .list th, .list td { padding: 0; border: 0 }
  .list tr > :first-child { flex: 1 }
  .list td:nth-child(2) { order: 1; width: 100% }
  .list th.number, .list td.number { width: auto; min-width: 56px }
}
`,Me=Dn+Bn+qn+Fn+Hn;var Bt=e=>`'sha256-${btoa(String.fromCharCode(...tt(et(e))))}'`,qt=["default-src 'none'",`style-src ${Bt(Me)}`,`script-src ${Bt(Ie)}`,"img-src data:","connect-src 'self'","base-uri 'none'","form-action 'none'"].join("; "),zn=`${qt}; frame-ancestors 'none'`,Ft="M4 1h12a3 3 0 0 1 3 3v8a3 3 0 0 1-3 3H9l-5 4v-4a3 3 0 0 1-3-3V4a3 3 0 0 1 3-3zm1 4v2h10V5zm0 4v2h6V9z",Vn=`data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><path fill="#5b54e0" fill-rule="evenodd" d="${Ft}"/></svg>`)}`;function _({title:e,offline:t,live:r,history:i},o){return`<!doctype html>${n("html",{lang:"en",children:[n("head",{children:[n("meta",{charset:"utf-8"}),t&&n("meta",{"http-equiv":"Content-Security-Policy",content:qt}),n("meta",{name:"viewport",content:"width=device-width, initial-scale=1"}),n("meta",{name:"referrer",content:"no-referrer"}),n("meta",{name:"robots",content:"noindex"}),n("title",{children:`${p(e)} \xB7 Tableread`}),n("link",{rel:"icon",href:Vn}),n("style",{children:m(Me)}),r&&n("noscript",{children:n("meta",{"http-equiv":"refresh",content:"10"})})]}),n("body",{class:t?"offline":void 0,"data-live":r?"":void 0,children:[n("header",{class:"top",children:[n("span",{class:"brand",children:[n("svg",{viewBox:"0 0 20 20","aria-hidden":"true",children:n("path",{"fill-rule":"evenodd",d:Ft})}),"Tableread"]}),i&&n("a",{href:i,children:"History"})]}),n("main",{children:o}),n("script",{children:m(Ie)})]})]})}`}var Ht=["failed","errored","passed","skipped"],jn=120;function zt({turn:e,evidence:t}){return e??t?.at(-1)?.turn}function Vt({expected:e,source:t,assertion:r}){return p(e??(t.replace(/^\s*-\s*/,"")||r))}function jt({check:e,id:t}){let{status:r,assertion:i,message:o,expected:s,actual:a,score:l,evidence:c=[]}=e,d=r==="failed"||r==="errored",u=d?{expected:s,actual:a,score:l}:{reason:o,score:l};return n("div",{id:t,class:`check ${r}`,children:[n($,{tone:r}),n("div",{children:[n("p",{class:"text",children:d?n("b",{children:y(o??`${i} ${r}`)}):Vt(e)}),n("dl",{children:[Object.entries(u).map(([f,h])=>h!==void 0&&n(g,{children:[n("dt",{children:f}),n("dd",{class:"text",children:y(String(h))})]})),c.map(({turn:f,quote:h})=>n(g,{children:[n("dt",{children:["turn ",f]}),n("dd",{children:n("q",{class:"text",children:y(h)})})]}))]}),n("p",{class:"quiet",children:p(`${i} \xB7 ${e.file}:${e.line}`)})]})]})}function Kt({trial:{checks:e},id:t}){if(e.length===0)return null;let r=[...e.entries()].sort(([,o],[,s])=>Ht.indexOf(o.status)-Ht.indexOf(s.status)),i=e.filter(({status:o})=>o==="passed").length;return n("section",{class:"panel",children:[n("h2",{children:["Checks ",n("span",{class:"quiet",children:`${i} of ${e.length} passed`})]}),n("ul",{class:"checks",children:r.map(([o,s])=>n("li",{children:[n($,{tone:s.status}),n("a",{href:`#${t}-c-${o}`,children:[W(Vt(s),jn),n("p",{class:"quiet",children:p(s.assertion)})]})]}))})]})}var Kn=/^https?:\/\/[^\s\p{C}]+$/iu,Gn=100;function le({of:e,quotes:t}){if(typeof e=="string"){let i=n(O,{text:e,quotes:t});return Kn.test(e)?n("a",{href:e,rel:"noopener noreferrer nofollow",children:i}):i}let r=JSON.stringify(e);return n("code",{children:n(O,{text:r.length>Gn?JSON.stringify(e,null,2):r,quotes:t})})}function O({text:e,quotes:t}){return n("span",{class:"text",children:Jn(e,t).map(({words:r,marked:i})=>i?n("mark",{children:y(r)}):y(r))})}var De=e=>nt(e).replaceAll(" ","");function Jn(e,t){let r=t.map(d=>De(d).replace(/^"(.+)"$/,"$1")).filter(d=>d!==""&&De(e).includes(d));if(r.length===0)return[{words:e,marked:!1}];let i=e.match(new RegExp("\\P{M}\\p{M}*|\\p{M}+","gu"))??[],o=i.map(De),s=o.flatMap((d,u)=>new Array(d.length).fill(u)),a=o.join(""),l=i.map(()=>!1);for(let d of r){let u=a.indexOf(d);u>=0&&l.fill(!0,s[u],(s[u+d.length-1]??0)+1)}let c=[];for(let[d,u]of i.entries()){let f=c.at(-1);f&&f.marked===l[d]?f.words+=u:c.push({words:u,marked:l[d]===!0})}return c}function Gt({entry:e,quotes:t}){let{text:r,simulated:i,input:o,attachments:s=[]}=e,a=r.trim()===""&&o===void 0&&s.length===0;return n("div",{class:"message caller",children:[n("span",{class:"who",children:i?"Caller (simulated)":"Caller"}),n("div",{class:"bubble",children:[a?n("i",{children:"silence"}):n(O,{text:r,quotes:t}),o!==void 0&&n(le,{of:o,quotes:t})]}),n(Xt,{kind:"Attachments",of:s.map(l=>`Attached: ${l}`),quotes:t})]})}function Jt({entry:e,quotes:t}){let{text:r,buttons:i=[],cards:o=[],sources:s=[]}=e;return n("div",{class:"message agent",children:[n("span",{class:"who",children:"Agent"}),n("div",{class:"bubble",children:r.trim()===""?n("i",{children:"no words"}):n(O,{text:r,quotes:t})}),o.map(({title:a,...l})=>n("div",{class:"card",children:[n("b",{children:n(O,{text:a??"Card",quotes:t})}),n(ce,{of:l,quotes:t})]})),n(Xt,{kind:"Buttons",of:i.map(({label:a})=>a),quotes:t}),s.length>0&&n("span",{class:"who",children:"Sources"}),s.length>0&&n("ol",{class:"sources","aria-label":"Sources",children:s.map(a=>n("li",{children:We(a)?n(ce,{of:a,quotes:t}):n(le,{of:a,quotes:t})}))})]})}var Wn={mocked:"running",live:"flaky",blocked:"failed",invalid:"failed",signal:"skipped",reported:"skipped"},Un=600;function Wt({entry:e,quotes:t}){let{name:r,origin:i,mock:o,result:s,error:a}=e,l={arguments:e.arguments,result:s,error:a};return n("details",{class:"tool",open:t.length>0||JSON.stringify(l).length<=Un,children:[n("summary",{children:[n("code",{children:p(r)}),n(A,{tone:Wn[i],children:o?`${i}: ${p(o)}`:i}),a!==void 0&&n(A,{tone:"failed",children:"failed"})]}),n(ce,{of:l,quotes:t})]})}function Ut({entry:e,quotes:t}){let{role:r,turn:i,...o}=e;return n("div",{class:"state",children:n(ce,{of:o,quotes:t})})}function Xt({kind:e,of:t,quotes:r}){return t.length===0?null:n("ul",{class:"labels","aria-label":e,children:t.map(i=>n("li",{children:n(O,{text:i,quotes:r})}))})}function ce({of:e,quotes:t}){let r=Object.entries(e).filter(([,i])=>i!==void 0);return n("dl",{children:r.map(([i,o])=>n(g,{children:[n("dt",{children:p(i)}),n("dd",{children:n(le,{of:o,quotes:t})})]}))})}function Yt({trial:e,id:t}){let r=Map.groupBy(e.transcript,({turn:a})=>a),i=e.checks.flatMap(a=>a.evidence??[]),o=Map.groupBy(e.checks.entries(),([,a])=>{let l=zt(a);return l!==void 0&&r.has(l)?l:"end"}),s=a=>o.get(a)?.map(([l,c])=>n(jt,{check:c,id:`${t}-c-${l}`}));return n("section",{class:"panel chat",children:[n("h2",{children:"Conversation"}),r.size===0&&n("p",{class:"quiet",children:"Nothing was said."}),[...r].map(([a,l])=>{let c=i.filter(d=>d.turn===a).map(({quote:d})=>d);return n("div",{class:"turn","data-turn":a,children:[n(x,{of:[a===0?"Greeting":`Turn ${a}`,...Xn(e.turns,a)]}),l.map(d=>n(Yn,{entry:d,quotes:c})),s(a)]})}),o.has("end")&&n("div",{class:"turn",children:[n(x,{of:["The whole conversation"]}),s("end")]})]})}function Xn(e,t){let r=e.find(s=>s.turn===t);if(!r)return[];let[i,o]=[k(r.first_ms??r.last_ms),k(r.last_ms)];return[i===o?o:`${o} (first output ${i})`,r.tokens?`${Z(r.tokens)} tokens`:""]}function Yn({entry:e,quotes:t}){switch(e.role){case"caller":return n(Gt,{entry:e,quotes:t});case"agent":return n(Jt,{entry:e,quotes:t});case"tool":return n(Wt,{entry:e,quotes:t});case"state":return n(Ut,{entry:e,quotes:t})}}function Qt({scenario:e,trial:t,options:r}){let i=t.status==="failed"?e.baseline_transcript:void 0,o=r.statuses.findIndex(s=>s!=="errored")===r.trial;return n(g,{children:[i&&n(Zt,{title:"Against a passing baseline conversation",of:Ue(i,t.transcript)}),o&&n(Zt,{title:"Answers changed since the previous run",of:Xe({...e,trials:[t]})})]})}function Zt({title:e,of:{rows:t,turnsLeftOut:r}}){return t.length===0?null:n("section",{class:"panel diff",children:[n("h2",{children:[e,n("span",{class:"quiet",children:[n("del",{children:"before"})," ",n("ins",{children:"now"})]})]}),n("dl",{children:t.map(({turn:i,role:o,parts:s})=>n(g,{children:[n("dt",{children:`${i} ${o}`}),n("dd",{class:"text",children:s.map(Zn)})]}))}),r>0&&n("p",{class:"quiet",children:[U(r,"later turn")," left out"]})]})}function Zn({kind:e,text:t}){let r=y(t);return e==="same"?r:e==="added"?n("ins",{children:r}):n("del",{children:r})}var en=.02;function tn({trace:e}){if(e.length===0)return null;let t=e.reduce((i,o)=>Math.max(i,o.start_ms+o.duration_ms),1),r=e.some(({tokens:i})=>i);return n("section",{class:"panel",children:[n("h2",{children:"Timeline"}),n("table",{class:"timeline",children:[n("tr",{children:[n("th",{children:"Step"}),n("td",{}),n("th",{class:"number",children:"Time"}),r&&n("th",{class:"number",children:"Tokens"})]}),e.map(i=>n(g,{children:[n("tr",{children:[n("td",{children:Qn(i)}),n("td",{class:"bar",children:n("svg",{"aria-hidden":"true",children:n("rect",{class:i.fault?"failed":`step-${i.kind}`,x:v(Math.min(i.start_ms,t*(1-en)),t),width:v(Math.max(i.duration_ms,t*en),t),height:"100%",rx:"2"})})}),n("td",{class:"number",children:k(i.duration_ms)}),r&&n("td",{class:"number",children:i.tokens?Z(i.tokens):""})]}),i.fault&&n("tr",{children:n("td",{class:"fault",colspan:r?4:3,children:p(i.fault)})})]}))]})]})}function Qn({kind:e,turn:t,name:r}){return e==="tool"?`${t} ${p(r??e)}`:e==="agent"||e==="simulator"?`${t} ${e}`:e}var er={script:"the script ended",caller:"the caller ended it",agent:"the agent ended it",max_turns:"stopped at max_turns",max_tool_steps:"stopped at max_tool_steps",no_answer:"the agent gave no answer",no_answer_in_time:"the agent did not answer in time",agent_fault:"the agent's service failed",error:"ended by an error",cancelled:"cancelled"};function Be({run:e,scenario:t,trial:r,options:i}){let o=Le(i.scenario,i.trial),{error:s}=r;return n("article",{id:o,class:"trial",children:[n("a",{class:"back",href:i.links.run(e.run_id),children:"\u2190 All scenarios"}),n("header",{class:"panel summary",children:[n("div",{class:"heading",children:[n($,{tone:r.status}),n("div",{children:[n("h1",{children:p(t.name)}),n(x,{of:[`trial ${i.trial+1} of ${i.statuses.length} ${r.status}`,er[r.ended_by],k(r.duration_seconds*1e3),...Q(r.usage)]})]})]}),t.description&&n("p",{class:"text",children:y(t.description)}),n("div",{class:"standing",children:[i.statuses.length>1&&n(nr,{runId:e.run_id,options:i}),n("p",{class:"quiet",children:X(t)})]}),n(se,{of:[s&&`${He[s.source]}: ${s.message}`,...r.notes]})]}),n("div",{class:"columns",children:[n("div",{children:[n(Yt,{trial:r,id:o}),n(Qt,{scenario:t,trial:r,options:i})]}),n("aside",{children:[n(Kt,{trial:r,id:o}),n(tn,{trace:r.trace}),n("section",{class:"panel",children:[n("h2",{children:["Run it again",n("button",{type:"button",class:"scripted","data-copy":"",children:"Copy"})]}),n("pre",{class:"command",children:Ze(e,t)}),n(x,{of:[`conversation ${r.conversation_id}`]})]})]})]})]})}var tr=15;function nr({runId:e,options:t}){let{links:r,scenario:i,trial:o,statuses:s}=t,a=[0,s.indexOf("failed"),s.length-1];return n("nav",{class:"pager","aria-label":"Trials",children:s.map((l,c)=>(Math.abs(c-o)<=tr||a.includes(c))&&n("a",{class:l,href:r.trial(e,i,c),"aria-label":`Trial ${c+1}, ${l}`,"aria-current":c===o?"page":void 0,children:`${K[l]} ${c+1}`}))})}function Do(e){let t=e.scenarios.flatMap((r,i)=>{let o=r.trials.map(({status:s})=>s);return r.trials.map((s,a)=>n(Be,{run:e,scenario:r,trial:s,options:{links:Pe,scenario:i,trial:a,statuses:o}}))});return _({title:`${R(e)} \xB7 ${e.suite}`,offline:!0},n(g,{children:[n(Ne,{result:e,links:Pe}),t]}))}function Bo(e,t,r){let i={...e,failures:[],scenarios:t.map(s=>({...s,trials:[]}))},o=J(e);return _({title:`${o?"Running":R(i)} \xB7 ${e.suite}`,live:o,history:r.links.history?.(e.suite)},n(Ne,{result:i,...r}))}function qo(e,t,r,i){return _({title:`${t.name} \xB7 trial ${i.trial+1}`,history:i.links.history?.(e.suite)},n(Be,{run:e,scenario:t,trial:r,options:i}))}function Fo(e,t){return _({title:`History \xB7 ${t.suite}`},n(Dt,{history:e,...t}))}function Ho(e,t){return _({title:e},n(nn,{title:e,message:t}))}function zo(e){let t="The run has no result",r=e.map(({file:i,line:o,message:s,hint:a})=>[i&&`${i}${o?`:${o}`:""}:`,s,a&&`(${a})`].filter(Boolean).join(" "));return _({title:t,offline:!0},n(nn,{title:t,message:r.join(`
`)}))}function nn({title:e,message:t}){return n("section",{class:"panel problem",children:[n("h1",{children:y(e)}),n("p",{class:"text",children:y(t)})]})}export{zn as CONTENT_SECURITY_POLICY,Fo as renderHistoryPage,zo as renderOfflineDiagnostics,Do as renderOfflineReport,Ho as renderProblemPage,Bo as renderRunPage,qo as renderTrialPage};
