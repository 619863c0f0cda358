import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as m,c as I,d as R,e as ge}from"./chunk-NG6IERS3.js";import{a as un}from"./chunk-7QVC244B.js";import{a as at}from"./chunk-65EOOKOC.js";import{A as et,B as tt,C as ee,D as te,E as it,b as ue,d as je,e as fe,f as Ge,g as me,j as Z,k as We,l as A,m as Je,o as Ue,p as Q,t as Ze,u as Qe}from"./chunk-YIJNAEA4.js";import"./chunk-L7AY5BTW.js";import{a as ze,d as Ve,e as Ke}from"./chunk-WJ4JN6F3.js";import{d as ne}from"./chunk-L7BVE7NH.js";import"./chunk-4JDCSS6R.js";import"./chunk-I6FTG75P.js";import{a as y,b as p,d as X,j as Y}from"./chunk-22GW47P6.js";import{b as nt,d as rt}from"./chunk-75CVZ6C5.js";import{c as He}from"./chunk-3XIKTP35.js";import{h as ot,k as st}from"./chunk-JMDACYMV.js";import{c as Ye}from"./chunk-OOPTWKWK.js";import{a as Xe}from"./chunk-NNP4TTW2.js";import"./chunk-AERBTAM2.js";import{d as pn}from"./chunk-4OTMHKU4.js";var re=Symbol("RENDERER"),lt=Symbol("ERROR_HANDLER");var ct=Symbol("INTERNAL");var M=Symbol("PERMALINK"),$=Symbol.for("hono.signal"),ie={},he=Symbol("RENDERED_JSX");var fn=new Map([["className","class"],["htmlFor","for"],["crossOrigin","crossorigin"],["httpEquiv","http-equiv"],["itemProp","itemprop"],["fetchPriority","fetchpriority"],["noModule","nomodule"],["formAction","formaction"]]),xe=e=>fn.get(e)||e,mn=/[\s"'<>/=`\\\x00-\x1f\x7f-\x9f]/,ye=new Set,dt=1024,gn=/^[!?]|[\s"'<>/=`\\\x00-\x1f\x7f-\x9f]/,pt=new Set,hn=256,B=(e,t,r)=>{e.size>=t&&e.clear(),e.add(r)},ft=e=>pt.has(e)?!0:typeof e!="string"?!1:e.length===0?!0:gn.test(e)?!1:(B(pt,hn,e),!0),ve=e=>{if(ye.has(e))return!0;let t=e.length;if(t===0)return!1;for(let r=0;r<t;r++){let i=e.charCodeAt(r);if(!(i>=97&&i<=122||i>=65&&i<=90||i>=48&&i<=57||i===45||i===95||i===46||i===58))return mn.test(e)?!1:(B(ye,dt,e),!0)}return B(ye,dt,e),!0},yn=/[\s"'():;\\/\[\]{}\x00-\x1f\x7f-\x9f]/,be=new Set,ut=1024,bn=e=>{if(be.has(e))return!0;let t=e.length;if(t===0)return!1;for(let r=0;r<t;r++){let i=e.charCodeAt(r);if(!(i>=97&&i<=122||i>=65&&i<=90||i>=48&&i<=57||i===45||i===95))return yn.test(e)?!1:(B(be,ut,e),!0)}return B(be,ut,e),!0},xn=/[;"'\\/\[\](){}]/,vn=e=>{if(!xn.test(e))return!1;let t=0,r=[];for(let i=0,o=e.length;i<o;i++){let s=e.charCodeAt(i);if(s===92){if(i===o-1)return!0;i++}else if(t!==0){if(s===10||s===12||s===13)return!0;s===t&&(t=0)}else if(s===47&&e.charCodeAt(i+1)===42){let a=e.indexOf("*/",i+2);if(a===-1)return!0;i=a+1}else if(s===34||s===39)t=s;else if(s===40)r.push(41);else if(s===91)r.push(93);else{if(s===123||s===125)return!0;if(s===41||s===93){if(r[r.length-1]!==s)return!0;r.pop()}else if(s===59&&r.length===0)return!0}}return t!==0||r.length!==0},mt=(e,t)=>{for(let[r,i]of Object.entries(e)){let o=r[0]==="-"||!/[A-Z]/.test(r)?r:r.replace(/[A-Z]/g,a=>`-${a.toLowerCase()}`);if(!bn(o))continue;if(i==null){t(o,null);continue}let s;if(typeof i=="number")s=o.match(/^(?:a|border-im|column(?:-c|s)|flex(?:$|-[^b])|grid-(?!.*gap)(?:ar|[^a])|font-w|li|or|sca|st|ta|wido|z)|ty$/)?`${i}`:`${i}px`;else if(typeof i=="string"){if(vn(i))continue;s=i}else continue;t(o,s)}};var ke=e=>(e[ct]=!0,e);var gt=e=>({value:t,children:r})=>{if(!r)return;let i={children:[{tag:ke(()=>{e.push(t)}),props:{}}]};Array.isArray(r)?i.children.push(...r.flat()):i.children.push(r),i.children.push({tag:ke(()=>{e.pop()}),props:{}});let o={tag:"",props:i,type:""};return o[lt]=s=>{throw e.pop(),s},o};var _=[],ht=!1,we,Se,Re=0,Ee=!1,Ce=()=>{if(ht)return we;ht=!0;let e=globalThis,t;for(let r of[()=>e.process?.getBuiltinModule?.("node:async_hooks")?.AsyncLocalStorage,()=>e.process?.mainModule?.require?.("node:async_hooks")?.AsyncLocalStorage]){try{t=r()}catch{}if(t)break}return t&&(we=new t),we},q=()=>Ce()?.getStore()||Se,yt=()=>{Re>0&&!Ee&&(Ee=!0,console.warn("hono/jsx: AsyncLocalStorage is unavailable in this runtime, so useContext() after an await in an async component falls back to the context default value during server-side rendering. To get provided values across await boundaries, use a runtime with AsyncLocalStorage (Node.js >= 20.16, Deno, Bun, or Cloudflare Workers with the nodejs_compat flag)."))},Te=(e,t)=>{if(!e)return yt(),t.values;let r=e.get(t);return r||(r=[t.values[0]],e.set(t,r)),r},bt=(e,t)=>{if(!e)return yt(),t.values.at(-1);let r=e.get(t);return r?.length?r.at(-1):t.values[0]},kn=e=>(e?_.filter(t=>e.has(t)):_).map(t=>[t,bt(e,t)]),wn=(e,t,r)=>H(()=>{let i=q(),o=r.map(([a,l])=>{let c=Te(i,a);return c.push(l),c}),s=()=>{o.forEach(a=>{a.pop()})};try{let a=e();return a instanceof Promise?a.finally(s):(s(),a)}catch(a){throw s(),a}},t),H=(e,t)=>{if(q())return e();let r=t??new WeakMap,i=Ce();if(i)return i.run(r,e);Se=r;let o;try{o=e()}finally{Se=void 0}return!Ee&&o instanceof Promise&&(Re++,o=o.finally(()=>{Re--})),o},xt=()=>{let e=q(),t=kn(e);return r=>wn(r,e,t)},vt=e=>{let t=[e],r=(i=>{let o=()=>typeof i.children=="string"?z([i.children]):kt(i.children)?wt(i.children):i.children?(Array.isArray(i.children)?new Ae("",{},i.children):i.children).toString():m(""),s=q(),a=s&&Ce();if(s&&a){let d=new WeakMap;for(let f of _){let h=s.get(f);h&&d.set(f,[...h])}Te(d,r).push(i.value);let u=a.run(d,o);return u instanceof Promise?u.then(f=>m(f,f.callbacks)):m(u)}let l=Te(s,r);l.push(i.value);let c;try{c=o()}catch(d){throw l.pop(),d}return c instanceof Promise?c.finally(()=>l.pop()).then(d=>m(d,d.callbacks)):(l.pop(),m(c))});return r.values=t,r.Provider=r,r[re]=gt(t),_.push(r),r},D=e=>bt(q(),e);var $e={title:[],script:["src"],style:["data-href"],link:["href"],meta:["name","httpEquiv","charset","itemProp"]},_e={},St="data-precedence",Rt=e=>e.rel==="stylesheet"&&"precedence"in e,Et=(e,t)=>e==="link"?t:$e[e].length>0;var Tt=Object.defineProperty,Ct=(e,t)=>{let r={};for(var i in e)Tt(r,i,{get:e[i],enumerable:!0});return t||Tt(r,Symbol.toStringTag,{value:"Module"}),r};var V=e=>Array.isArray(e)?e:[e];var oe=Ct({button:()=>_n,form:()=>An,input:()=>$n,link:()=>Tn,meta:()=>Cn,script:()=>Rn,style:()=>En,title:()=>Sn}),At=new WeakMap,$t=(e,t,r,i)=>({buffer:o,context:s})=>{if(!o)return;let a=At.get(s)||{};At.set(s,a);let l=a[e]||=[],c=!1,d=$e[e],u=Et(e,i!==void 0);if(u){e:for(let[,f]of l)if(!(e==="link"&&!(f.rel==="stylesheet"&&f["data-precedence"]!==void 0))){for(let h of d)if((f?.[h]??null)===r?.[h]){c=!0;break e}}}if(c?o[0]=o[0].replaceAll(t,""):u||e==="link"?l.push([t,r,i]):l.unshift([t,r,i]),o[0].indexOf("</head>")!==-1){let f;if(e==="link"||i!==void 0){let h=[];f=l.map(([C,,L],qe)=>{if(L===void 0)return[C,Number.MAX_SAFE_INTEGER,qe];let pe=h.indexOf(L);return pe===-1&&(h.push(L),pe=h.length-1),[C,pe,qe]}).sort((C,L)=>C[1]-L[1]||C[2]-L[2]).map(([C])=>C)}else f=l.map(([h])=>h);f.forEach(h=>{o[0]=o[0].replaceAll(h,"")}),o[0]=o[0].replace(/(?=<\/head>)/,()=>f.join(""))}},K=(e,t,r)=>z([new v(e,r,V(t??[]))]),j=(e,t,r,i)=>{if("itemProp"in r)return K(e,t,r);let{precedence:o,blocking:s,...a}=r;o=i?o??"":void 0,i&&(a[St]=o);let l=new v(e,a,V(t||[])).toString();return l instanceof Promise?l.then(c=>m(c,[...c.callbacks||[],$t(e,c,a,o)])):m(l,[$t(e,l,a,o)])},Sn=({children:e,...t})=>{let r=se();if(r){let i=D(r);if(i==="svg"||i==="head")return new v("title",t,V(e??[]))}return j("title",e,t,!1)},Rn=({children:e,...t})=>{let r=se();return["src","async"].some(i=>!t[i])||r&&D(r)==="head"?K("script",e,t):j("script",e,t,!1)},En=({children:e,...t})=>["href","precedence"].every(r=>r in t)?(t["data-href"]=t.href,delete t.href,j("style",e,t,!0)):K("style",e,t),Tn=({children:e,...t})=>["onLoad","onError"].some(r=>r in t)||t.rel==="stylesheet"&&(!("precedence"in t)||"disabled"in t)?K("link",e,t):j("link",e,t,Rt(t)),Cn=({children:e,...t})=>{let r=se();return r&&D(r)==="head"?K("meta",e,t):j("meta",e,t,!1)},_t=(e,{children:t,...r})=>new v(e,r,V(t??[])),An=e=>(typeof e.action=="function"&&(e.action=M in e.action?e.action[M]:void 0),_t("form",e)),Ot=(e,t)=>(typeof t.formAction=="function"&&(t.formAction=M in t.formAction?t.formAction[M]:void 0),_t(e,t)),$n=e=>Ot("input",e),_n=e=>Ot("button",e);var Mt=e=>ie.r?ie.r(()=>e.value):e.value,G,se=()=>G,On=e=>/[A-Z]/.test(e)&&e.match(/^(?:al|basel|clip(?:Path|Rule)$|co|do|fill|fl|fo|gl|let|lig|i|marker[EMS]|o|pai|pointe|sh|st[or]|text[^L]|tr|u|ve|w)/)?e.replace(/([A-Z])/g,"-$1").toLowerCase():e,Nn=["area","base","br","col","embed","hr","img","input","keygen","link","meta","param","source","track","wbr"],Pn=new Set(["allowfullscreen","async","autofocus","autoplay","checked","controls","default","defer","disabled","download","formnovalidate","hidden","inert","ismap","itemscope","loop","multiple","muted","nomodule","novalidate","open","playsinline","readonly","required","reversed","selected","shadowrootclonable","shadowrootdelegatesfocus","shadowrootserializable"]),Nt=(e,t)=>e.then(r=>{if(typeof r!="string"&&!Array.isArray(r)&&!(r instanceof v)&&!r?.[$])return r;let i=Array.isArray(r)?r:[r],o=()=>{let s=[""];return O(i,s),s.length===1?m(s[0],s.callbacks):I(s,s.callbacks)};return t?t(o):H(o)}),Dt=e=>(e[he]=!0,e),Pt=e=>e instanceof String&&e.isEscaped&&!(he in e),Lt=e=>{let t=e.toString();return t instanceof Promise?t.then(String):String(t)},Ft=(e,t,r,i,o)=>{if(!(r==="ref"||i===null||i===void 0)){if(typeof i=="boolean"&&Pn.has(r)){i&&(e[0]+=`${t}${r}=""`);return}if(typeof i=="function"){if(!r.startsWith("on"))throw new Error(`Invalid prop '${r}' of type 'function' supplied to ${o?`'${o}'`:"a JSX element"}.`);return}if(e[0]+=`${t}${r}="`,r==="style"&&typeof i=="object"){let s="";mt(i,(a,l)=>{l!=null&&(s+=`${s?";":""}${a}:${l}`)}),R(s,e)}else if(typeof i=="string")R(i,e);else if(typeof i=="number"||Pt(i))e[0]+=`${i}`;else{let s=i instanceof Promise?i.then(a=>typeof a=="object"&&a!==null&&!Pt(a)?Lt(a):a):Lt(i);if(s instanceof Promise){e.unshift('"',s);return}R(s,e)}e[0]+='"'}},O=(e,t)=>{for(let r=0,i=e.length;r<i;r++){let o=e[r];if(typeof o=="string")R(o,t);else{if(typeof o=="boolean"||o===null||o===void 0)continue;if(o instanceof v)o.toStringToBuffer(t);else if(typeof o=="number")t[0]+=o;else if(o.isEscaped){t[0]+=o;let s=o.callbacks;s&&(t.callbacks||=[],t.callbacks.push(...s))}else o instanceof Promise?t.unshift("",o):Array.isArray(o)?O(o,t):o[$]&&O([Mt(o)],t)}}},z=e=>H(()=>{let t=[""];return O(e,t),t.length===1?m(t[0],t.callbacks):I(t,t.callbacks)}),kt=e=>typeof e=="object"&&e!==null&&!Array.isArray(e)&&!(e instanceof v)&&!(e instanceof Promise)&&!e.isEscaped&&typeof e.toString=="function",wt=e=>{let t=e.toString(),r=i=>z([String(i)]);return t instanceof Promise?t.then(r):r(t)},v=class{tag;props;key;children;isEscaped=!0;constructor(e,t,r){if(typeof e!="function"&&!ft(e))throw new Error(`Invalid JSX tag name: ${e}`);this.tag=e,this.props=t,this.children=r}get type(){return this.tag}get ref(){return this.props.ref||null}toString(){return H(()=>{let t=[""];return this.toStringToBuffer(t),t.length===1?"callbacks"in t?ge(m(t[0],t.callbacks)).toString():t[0]:I(t,t.callbacks).then(Dt)})}toStringToBuffer(e){let t=this.tag,r=this.props,{children:i}=this;e[0]+=`<${t}`;let o=t==="svg"||G&&D(G)==="svg"?s=>On(xe(s)):s=>xe(s);for(let[s,a]of Object.entries(r))if(s=o(s),!!ve(s)&&(typeof a=="object"&&a!==null&&a[$]&&(a=Mt(a)),s!=="children"))if(s==="dangerouslySetInnerHTML"&&typeof a=="object"&&a!==null&&"__html"in a){if(i.length>0)throw new Error("Can only set one of `children` or `props.dangerouslySetInnerHTML`.");i=[m(a.__html)]}else Ft(e," ",s,a,t);if(Nn.includes(t)&&i.length===0){e[0]+="/>";return}e[0]+=">",O(i,e),e[0]+=`</${t}>`}},Oe=class extends v{toStringToBuffer(e){let{children:t}=this,r={...this.props};t.length&&(r.children=t.length===1?t[0]:t);let i=ie.r,o=i?i(()=>this.tag.call(null,r)):this.tag.call(null,r);typeof o=="boolean"||o==null||(o instanceof Promise?_.length===0?e.unshift("",Nt(o)):e.unshift("",Nt(o,xt())):o instanceof v?o.toStringToBuffer(e):Array.isArray(o)||o[$]?O([o],e):typeof o=="number"||o.isEscaped?(e[0]+=o,o.callbacks&&(e.callbacks||=[],e.callbacks.push(...o.callbacks))):R(o,e))}},Ae=class extends v{toStringToBuffer(e){O(this.children,e)}};var It=!1,ae=(e,t,r)=>{if(!It){for(let i in _e)oe[i][re]=_e[i];It=!0}return typeof e=="function"?new Oe(e,t,r):oe[e]?new Oe(oe[e],t,r):e==="svg"||e==="head"?(G||=vt(""),new v(e,t,[new Oe(G,{value:e},r)])):new v(e,t,r)};var g=({children:e})=>new Ae("",{children:e},Array.isArray(e)?e:e?[e]:[]);function n(e,t,r){let i;if(!t||!("children"in t))i=ae(e,t,[]);else{let o=t.children;i=Array.isArray(o)?ae(e,t,o):ae(e,t,[o])}return i.key=r,i}var W={passed:"\u2713",failed:"\u2715",flaky:"~",errored:"!",skipped:"\u2013",running:"\u2026"};function k({tone:e,children:t}){return n("span",{class:`badge ${e}`,children:t})}function N({tone:e}){return n("span",{class:`glyph ${e}`,role:"img","aria-label":e,children:W[e]})}function x({of:e}){return n("ul",{class:"facts",children:e.map(t=>t&&n("li",{children:p(t)}))})}function E({of:e}){return n(g,{children:e.map(t=>t&&n("p",{class:"note text",children:y(t)}))})}function F({created_at:e}){return`${e.slice(0,16).replace("T"," ")} UTC`}function J({branch:e,commit:t,dirty:r}){return p([e,t?.slice(0,7),r&&"(uncommitted changes)"].filter(Boolean).join(" "))}function b(e){return e<1e3?`${Math.round(e)} ms`:`${(e/1e3).toFixed(2)} s`}function w(e,t){return`${(t>0?100*e/t:0).toFixed(2)}%`}function le({title:e,points:t,show:r,top:i}){let o=t.flatMap(({value:c})=>c??[]),s=o.at(-1),a=i??Math.max(0,...o),l=t.map(({label:c,value:d},u)=>d===void 0?void 0:{x:t.length>1?w(u,t.length-1):"50%",y:a>0?w(a-d,a):"100%",label:`${c}: ${r(d)}`});return n("figure",{class:"panel plot",children:[n("figcaption",{children:[e," ",n("b",{children:s===void 0?"\u2013":r(s)})]}),s===void 0?n("p",{class:"quiet",children:"None of these runs measured it."}):n("svg",{role:"img","aria-label":`${e}, oldest run first: ${o.map(r).join(", ")}`,children:[n("line",{class:"axis",x2:"100%"}),n("line",{class:"axis",x2:"100%",y1:"100%",y2:"100%"}),n("text",{y:"-7",children:r(a)}),n("text",{y:"100%",dy:"15",children:"0"}),l.map((c,d)=>{let u=l[d-1];return c&&u&&n("line",{x1:u.x,y1:u.y,x2:c.x,y2:c.y})}),l.map(c=>c&&n("circle",{cx:c.x,cy:c.y,r:"3.5",children:n("title",{children:c.label})}))]})]})}var Ne={regressed:{label:"Regressed",tone:"failed"},blocking:{label:"Failed",tone:"failed"},errored:{label:"Errored",tone:"errored"},flaky:{label:"Flaky",tone:"flaky"},known_failure:{label:"Known failure",tone:"flaky"},tolerated:{label:"Not blocking",tone:"flaky"},fixed:{label:"Fixed",tone:"passed"},passed:{label:"Passed",tone:"passed"},waiting:{label:"Waiting",tone:"running"},skipped:{label:"Skipped",tone:"skipped"}},Ln=300;function In(e,t){return t&&e.status==="errored"&&e.errored_trials===0?"waiting":ue(e)}function qt(e,t){let r=e.map((o,s)=>({scenario:o,index:s})),i=Map.groupBy(r,({scenario:o})=>In(o,t));return Object.entries(Ne).flatMap(([o,s])=>{let a=i.get(o);return a?[{kind:o,...s,members:a}]:[]})}function Ht({result:e,groups:t,faults:r,links:i,going:o}){let s=e.scenarios.some(l=>me(l)!==void 0),a=[...new Set(e.scenarios.flatMap(l=>l.tags.map(p)))].sort();return n("section",{"aria-label":"Scenarios",children:[n("div",{class:o?"filters scripted":"filters",children:[n("fieldset",{id:"kinds",class:"chips","aria-label":"Status",children:[n(Bt,{kind:"all",label:"All",count:e.scenarios.length}),t.map(({kind:l,label:c,members:d})=>n(Bt,{kind:l,label:c,count:d.length}))]}),n("select",{id:"tag",class:"scripted","aria-label":"Tag",hidden:a.length===0,children:[n("option",{value:"",children:"All tags"}),a.map(l=>n("option",{value:l,children:l}))]}),n("input",{id:"search",class:"scripted",type:"search","aria-label":"Search scenarios",placeholder:"Search (press /)"})]}),n("div",{class:"panel flush",children:[n("table",{id:"scenarios",class:"list",children:[n("thead",{children:n("tr",{children:[n("th",{class:"status",children:"Status"}),n("th",{children:"Scenario"}),s&&n("th",{class:"number",children:"Baseline"}),n("th",{class:"number",children:s?"This run":"Passed"})]})}),t.map(l=>n("tbody",{"data-kind":l.kind,children:l.members.map(({scenario:c,index:d})=>n("tr",{"data-tags":JSON.stringify(c.tags.map(p)),children:[n("td",{children:n(k,{tone:l.tone,children:l.label})}),n(Mn,{scenario:c,reason:l.kind==="waiting"?void 0:Dn(c,r[d]),link:i.trial(e.run_id,d,r[d]?.trial??0)}),s&&n("td",{class:"number quiet",children:me(c)??"\u2013"}),n("td",{class:"number",children:fe(c)>0?Ge(c):"\u2013"})]}))}))]}),n("p",{id:"shown",class:"quiet",role:"status"})]})]})}function Bt({kind:e,label:t,count:r}){return n("label",{children:[n("input",{type:"radio",name:"kind",id:`kind-${e}`,value:e,checked:e==="all"}),t," ",n("b",{children:r})]})}function Mn({scenario:e,reason:t,link:r}){let i=fe(e)+e.errored_trials>0,o=p(e.name);return n("td",{children:[i?n("a",{class:"name",href:r,children:o}):n("span",{class:"name",children:o})," ",e.tags.map(s=>n("span",{class:"tag",children:`${p(s)} `})),e.answers?.some(({changed:s})=>s)&&n("span",{class:"tag changed",children:"answers changed "}),t&&n("p",{children:`${X(p(t),Ln)} `}),n("p",{class:"quiet",children:p([`${e.file}:${e.line}`,e.description].filter(Boolean).join(" \xB7 "))})]})}function Dn(e,t){if(e.status==="skipped")return e.skip_reason;if(ue(e)!=="passed")return t?.headline??Z(e)}function U(e){return!ne(e.status)&&!e.interrupted}function Pe({result:e,links:t,faults:r=[],progress:i}){let o=U(e),s=qt(e.scenarios,o),a=o?"running":e.verdict,l=it(e);return n("div",{id:"run",children:[n("section",{id:"summary",class:"panel summary",children:[n("div",{class:"heading",children:[n(N,{tone:a}),n("div",{children:[n("h1",{children:o?Fn(e,i):A(e)}),n(x,{of:[`suite ${e.suite}`,`agent ${e.agent}${e.version===null?"":` (${e.version})`}`,J(e),Ue(e,p)]})]})]}),o?n("progress",{"aria-label":"Trials finished",value:i?.finished,max:i?.total}):n(Bn,{groups:s,total:e.scenarios.length}),n(x,{of:[F(e),Q(e.duration_seconds),...te(e.usage),et(e),`run ${e.run_id}`]}),n(E,{of:[e.interrupted&&`The run was interrupted. Go on with: tableread resume ${e.run_id}`,e.stopped?.message,l&&`${l}. These are means over the scenarios that both sides have.`,We(e,p),...e.notes]})]}),n(Ht,{result:e,groups:s,faults:r,links:t,going:o})]})}function Fn({status:e},t){return e==="queued"?"Waiting to start":t?`Running: ${t.finished} of ${t.total} trials finished`:"Running"}function Bn({groups:e,total:t}){let r=0;return n("svg",{class:"shares","aria-hidden":"true",children:e.map(({tone:i,members:o})=>{let s=w(r,t);return r+=o.length,n("rect",{class:i,x:s,width:w(o.length,t),height:"100%"})})})}function zt({history:e,links:t,suites:r,suite:i}){let o=qn(e);return n(g,{children:[n("div",{class:"filters",children:[n("h1",{children:["History of ",p(i)]}),t.history&&r.length>1&&n("nav",{class:"chips","aria-label":"Suites",children:r.map(s=>n("a",{href:t.history?.(s),"aria-current":s===i?"page":void 0,children:p(s)}))})]}),o.map(([s,a],l)=>n(g,{children:[o.length>1&&n("h2",{children:p(s)}),(l===0||a.length>1)&&n(Hn,{history:a}),n(jn,{history:a,links:t})]})),e.length>0?n(Wn,{history:e,links:t}):n("p",{class:"panel",children:["No runs yet. Start one with ",n("code",{children:"tableread run"}),"."]})]})}function qn(e){let t=Map.groupBy(e.filter(({run:i})=>ne(i.status)),({run:i})=>`Agent ${i.agent}${i.version===null?"":`, version ${i.version}`}`),r=i=>i.every(({run:o})=>o.selection?.version??o.selection?.agent);return[...t].sort(([,i],[,o])=>Number(r(i))-Number(r(o))).map(([i,o])=>[i,o.toReversed()])}function Hn({history:e}){let t=r=>e.map(i=>({label:F(i.run),value:r(i)??void 0}));return n("div",{class:"plots",children:[n(le,{title:"Trials passed",points:t(Vn),show:je,top:1}),n(le,{title:"Cost of a run",points:t(({run:r})=>He(r.usage).cost_usd),show:zn}),n(le,{title:"Latency of a turn, over all trials",points:t(r=>r.latency_ms),show:b})]})}var zn=e=>`$${Number(e.toPrecision(3))}`;function Vn({scenarios:e}){let t=e.reduce((i,o)=>i+o.passed_trials,0),r=e.reduce((i,o)=>i+o.failed_trials,0);return t+r>0?t/(t+r):void 0}function Kn(e){let t=e.flatMap(o=>o&&o.passed_trials+o.failed_trials>0?[o.status]:[]),r=t.filter(o=>o==="passed"||o==="failed");return r.filter((o,s)=>s>0&&o!==r[s-1]).length+t.filter(o=>o==="flaky").length}function jn({history:e,links:t}){let r=e.map(({scenarios:o})=>new Map(o.map(s=>[s.name,s]))),i=[...new Set(r.toReversed().flatMap(o=>[...o.keys()]))].map(o=>{let s=r.map(a=>a.get(o));return{name:o,cells:s,flips:Kn(s),failures:s.filter(a=>a?.failed_trials).length}}).sort((o,s)=>s.flips-o.flips||s.failures-o.failures);return n("section",{class:"panel",children:[n("h2",{children:"Scenarios by run"}),n(x,{of:["least steady first","newest run on the right","\u2713 passed","\u2715 failed","~ flaky","! errored","\u2013 skipped"]}),n("div",{class:"scroll",children:n("table",{class:"grid",children:[n("thead",{children:n("tr",{children:[n("th",{children:"Scenario"}),e.map(({run:o},s)=>n("th",{children:n("a",{href:t.run(o.run_id),title:`${F(o)} ${J(o)}`,children:s+1})})),n("td",{})]})}),n("tbody",{children:i.map(o=>n("tr",{children:[n("th",{scope:"row",children:p(o.name)}),o.cells.map(Gn),n("td",{class:"flips",children:o.flips>0&&Y(o.flips,"flip")})]}))})]})})]})}function Gn(e){if(!e)return n("td",{});let{status:t,passed_trials:r,failed_trials:i,blocking:o}=e,s=i>0?`${r}/${r+i} passed${o?", blocking":""}`:void 0;return n("td",{class:t,title:s,children:W[t]})}function Wn({history:e,links:t}){return n("section",{class:"panel flush",children:n("table",{class:"list",children:[n("thead",{children:n("tr",{children:[n("th",{class:"status",children:"Verdict"}),n("th",{children:"Run"}),n("th",{class:"number",children:"Time"})]})}),n("tbody",{children:e.map(({run:r})=>{let i=U(r),o=i?"running":r.verdict;return n("tr",{children:[n("td",{children:n(k,{tone:o,children:o})}),n("td",{children:[n("a",{class:"name",href:t.run(r.run_id),children:A(r)}),n(x,{of:[F(r),J(r),r.agent,r.version,...i?[]:Je(r)]})]}),n("td",{class:"number",children:Q(r.duration_seconds)})]})})})]})})}function Le(e,t){return`s-${e}-t-${t}`}var Ie={run:()=>"#run",trial:(e,t,r)=>`#${Le(t,r)}`};var Me=`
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

// In the offline file, a trial that is left is only hidden.
addEventListener("hashchange", () => {
  for (const audio of document.querySelectorAll("audio")) if (!audio.offsetParent) audio.pause();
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
`;var Jn=`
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
`,Un=`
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
${Object.keys(Ne).map(e=>`#run:has(#kind-${e}:checked) tbody:not([data-kind=${e}])`).join(`,
`)} { display: none }
.offline .trial:not(:target, :has(:target)), .offline main:has(.trial:target, .check:target) #run { display: none }
#run, .trial { scroll-margin-top: 100px }
`,Xn=`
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
.remark { font-size: 12px; color: var(--quiet) }
.recording { position: sticky; top: 0; z-index: 1; display: grid; gap: 4px; padding: 6px 0; background: var(--panel) }
.recording audio { width: 100% }
.recording ~ .turn [id] { scroll-margin-top: 130px }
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
`,Yn=`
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
`,Zn=`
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
`,De=Jn+Un+Xn+Yn+Zn;var Vt=e=>`'sha256-${btoa(String.fromCharCode(...st(ot(e))))}'`,Kt=["default-src 'none'",`style-src ${Vt(De)}`,`script-src ${Vt(Me)}`,"img-src data:","connect-src 'self'","base-uri 'none'","form-action 'none'"].join("; "),Qn=`${Kt}; media-src 'self'; frame-ancestors 'none'`,er=`${Kt}; media-src data:`,jt="M4 1h12a3 3 0 0 1 3 3v8a3 3 0 0 1-3 3H9l-5 4v-4a3 3 0 0 1-3-3V4a3 3 0 0 1 3-3zm1 4v2h10V5zm0 4v2h6V9z",tr=`data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><path fill="#5b54e0" fill-rule="evenodd" d="${jt}"/></svg>`)}`;function P({title:e,offline:t,live:r,history:i},o){return`<!doctype html>${n("html",{lang:"en",children:[n("head",{children:[n("meta",{charset:"utf-8"}),t&&n("meta",{"http-equiv":"Content-Security-Policy",content:er}),n("meta",{name:"viewport",content:"width=device-width, initial-scale=1"}),n("meta",{name:"referrer",content:"no-referrer"}),n("meta",{name:"robots",content:"noindex"}),n("title",{children:`${p(e)} \xB7 Tableread`}),n("link",{rel:"icon",href:tr}),n("style",{children:m(De)}),r&&n("noscript",{children:n("meta",{"http-equiv":"refresh",content:"10"})})]}),n("body",{class:t?"offline":void 0,"data-live":r?"":void 0,children:[n("header",{class:"top",children:[n("span",{class:"brand",children:[n("svg",{viewBox:"0 0 20 20","aria-hidden":"true",children:n("path",{"fill-rule":"evenodd",d:jt})}),"Tableread"]}),i&&n("a",{href:i,children:"History"})]}),n("main",{children:o}),n("script",{children:m(Me)})]})]})}`}var nr="None of this call was kept: the run had reached its limit on recordings, or could not store it.",rr="The recording stops before the call did: it reached a limit, or the rest could not be stored.",ir=`which holds ${Xe.recordedSecondsPerFile/60} minutes of audio, failures first. \`tableread view\` plays it.`;function Gt({wavs:e,problem:t},r){let i=e.get(r);return i?{url:`data:audio/wav;base64,${i}`}:{missing:`The recording is left out of this file, ${t?`since fetching failed. ${t}`:ir}`}}function Wt({recording:e,source:t}){return e?e.seconds===0?n(E,{of:[nr]}):"missing"in t?n(E,{of:[t.missing]}):n("div",{class:"recording",children:[n("audio",{controls:!0,preload:"metadata",src:t.url,"aria-label":"Recording of the call"}),n(x,{of:[b(e.seconds*1e3),"caller on the left","agent on the right"]}),n(E,{of:[e.truncated&&rr]})]}):null}var S=pn(un(),1);var Jt=["failed","errored","passed","skipped"],or=120;function Ut({turn:e,evidence:t}){return e??t?.at(-1)?.turn}function Xt(e){if(e.expected!==void 0)return p(e.expected);let t=e.assertion.replaceAll("_"," ").replace(/^./,i=>i.toUpperCase()),r=sr(e);return p(r?`${t}: ${r}`:`${t}, as line ${e.line} asks`)}function sr({source:e,column:t}){let r=(0,S.parseDocument)(e),i;return(0,S.visit)(r,{Pair(o,{key:s,value:a}){if(!(0,S.isNode)(s)||!(0,S.isNode)(a)||!a.range||s.range?.[0]!==t-1)return;let[l,c]=a.range;r.errors.every(({pos:u})=>u[0]<l||u[0]>c)&&(i=(0,S.isScalar)(a)?a.source:e.slice(l,c))}}),i}function Yt({check:e,id:t}){let{status:r,assertion:i,message:o,expected:s,actual:a,score:l,evidence:c=[]}=e,d=r==="failed"||r==="errored",u=d?{expected:s,actual:a,score:l}:{reason:o,score:l};return n("div",{id:t,class:`check ${r}`,children:[n(N,{tone:r}),n("div",{children:[n("p",{class:"text",children:d?n("b",{children:y(o??`${i} ${r}`)}):Xt(e)}),n("dl",{children:[Object.entries(u).map(([f,h])=>h!==void 0&&n(g,{children:[n("dt",{children:f}),n("dd",{class:"text",children:y(String(h))})]})),c.map(({turn:f,quote:h})=>n(g,{children:[n("dt",{children:["turn ",f]}),n("dd",{children:n("q",{class:"text",children:y(h)})})]}))]}),n("p",{class:"quiet",children:p(`${i} \xB7 ${e.file}:${e.line}`)})]})]})}function Zt({trial:{checks:e},id:t}){if(e.length===0)return null;let r=[...e.entries()].sort(([,o],[,s])=>Jt.indexOf(o.status)-Jt.indexOf(s.status)),i=e.filter(({status:o})=>o==="passed").length;return n("section",{class:"panel",children:[n("h2",{children:["Checks ",n("span",{class:"quiet",children:`${i} of ${e.length} passed`})]}),n("ul",{class:"checks",children:r.map(([o,s])=>n("li",{children:[n(N,{tone:s.status}),n("a",{href:`#${t}-c-${o}`,children:[X(Xt(s),or),n("p",{class:"quiet",children:p(s.assertion)})]})]}))})]})}var ar=/^https?:\/\/[^\s\p{C}]+$/iu,lr=100;function ce({of:e,quotes:t}){if(typeof e=="string"){let i=n(T,{text:e,quotes:t});return ar.test(e)?n("a",{href:e,rel:"noopener noreferrer nofollow",children:i}):i}let r=JSON.stringify(e);return n("code",{children:n(T,{text:r.length>lr?JSON.stringify(e,null,2):r,quotes:t})})}function T({text:e,quotes:t}){return n("span",{class:"text",children:cr(e,t).map(({words:r,marked:i})=>i?n("mark",{children:y(r)}):y(r))})}var Fe=e=>at(e).replaceAll(" ","");function cr(e,t){let r=t.map(d=>Fe(d).replace(/^"(.+)"$/,"$1")).filter(d=>d!==""&&Fe(e).includes(d));if(r.length===0)return[{words:e,marked:!1}];let i=e.match(new RegExp("\\P{M}\\p{M}*|\\p{M}+","gu"))??[],o=i.map(Fe),s=o.flatMap((d,u)=>new Array(d.length).fill(u)),a=o.join(""),l=i.map(()=>!1);for(let d of r){let u=a.indexOf(d);u>=0&&l.fill(!0,s[u],(s[u+d.length-1]??0)+1)}let c=[];for(let[d,u]of i.entries()){let f=c.at(-1);f&&f.marked===l[d]?f.words+=u:c.push({words:u,marked:l[d]===!0})}return c}function Qt({entry:e,quotes:t}){let{text:r,simulated:i,meant:o,silence_seconds:s,dtmf:a,interrupts_after_ms:l,input:c,attachments:d=[]}=e,u=r.trim()===""&&!a&&c===void 0&&d.length===0;return n("div",{class:"message caller",children:[n("span",{class:"who",children:i?"Caller (simulated)":"Caller"}),l!==void 0&&n("i",{class:"remark",children:`cuts in after ${b(l)}`}),n("div",{class:"bubble",children:[u?n("i",{children:s?`silence for ${s} s`:"silence"}):n(T,{text:r,quotes:t}),a&&n("div",{children:[n("i",{children:"presses"})," ",n("kbd",{children:p(a)})]}),c!==void 0&&n(ce,{of:c,quotes:t})]}),o!==void 0&&n("span",{class:"remark",children:[n("i",{children:"meant:"})," ",n(T,{text:o,quotes:t})]}),n(rn,{kind:"Attachments",of:d.map(f=>`Attached: ${f}`),quotes:t})]})}function en({entry:e,quotes:t}){let{text:r,interrupted:i,buttons:o=[],cards:s=[],sources:a=[]}=e;return n("div",{class:"message agent",children:[n("span",{class:"who",children:"Agent"}),n("div",{class:"bubble",children:r.trim()===""?n("i",{children:"no words"}):n(T,{text:r,quotes:t})}),i&&n("i",{class:"remark",children:"cut off here by the caller"}),s.map(({title:l,...c})=>n("div",{class:"card",children:[n("b",{children:n(T,{text:l??"Card",quotes:t})}),n(de,{of:c,quotes:t})]})),n(rn,{kind:"Buttons",of:o.map(({label:l})=>l),quotes:t}),a.length>0&&n("span",{class:"who",children:"Sources"}),a.length>0&&n("ol",{class:"sources","aria-label":"Sources",children:a.map(l=>n("li",{children:Ye(l)?n(de,{of:l,quotes:t}):n(ce,{of:l,quotes:t})}))})]})}var dr={mocked:"running",live:"flaky",blocked:"failed",invalid:"failed",signal:"skipped",reported:"skipped"},pr=600;function tn({entry:e,quotes:t}){let{name:r,origin:i,mock:o,result:s,error:a}=e,l={arguments:e.arguments,result:s,error:a};return n("details",{class:"tool",open:t.length>0||JSON.stringify(l).length<=pr,children:[n("summary",{children:[n("code",{children:p(r)}),n(k,{tone:dr[i],children:o?`${i}: ${p(o)}`:i}),a!==void 0&&n(k,{tone:"failed",children:"failed"})]}),n(de,{of:l,quotes:t})]})}function nn({entry:e,quotes:t}){let{role:r,turn:i,...o}=e;return n("div",{class:"state",children:n(de,{of:o,quotes:t})})}function rn({kind:e,of:t,quotes:r}){return t.length===0?null:n("ul",{class:"labels","aria-label":e,children:t.map(i=>n("li",{children:n(T,{text:i,quotes:r})}))})}function de({of:e,quotes:t}){let r=Object.entries(e).filter(([,i])=>i!==void 0);return n("dl",{children:r.map(([i,o])=>n(g,{children:[n("dt",{children:p(i)}),n("dd",{children:n(ce,{of:o,quotes:t})})]}))})}function on({trial:e,id:t,audio:r}){let i=Map.groupBy(e.transcript,({turn:l})=>l),o=e.checks.flatMap(l=>l.evidence??[]),s=Map.groupBy(e.checks.entries(),([,l])=>{let c=Ut(l);return c!==void 0&&i.has(c)?c:"end"}),a=l=>s.get(l)?.map(([c,d])=>n(Yt,{check:d,id:`${t}-c-${c}`}));return n("section",{class:"panel chat",children:[n("h2",{children:["Conversation ",n(k,{tone:"skipped",children:ur(e)})]}),n(Wt,{recording:e.recording,source:r}),i.size===0&&n("p",{class:"quiet",children:"Nothing was said."}),[...i].map(([l,c])=>{let d=o.filter(u=>u.turn===l).map(({quote:u})=>u);return n("div",{class:"turn","data-turn":l,children:[n(x,{of:[l===0?"Greeting":`Turn ${l}`,...fr(e.turns,l)]}),c.map(u=>n(mr,{entry:u,quotes:d})),a(l)]})}),s.has("end")&&n("div",{class:"turn",children:[n(x,{of:["The whole conversation"]}),a("end")]})]})}function ur({channel:e,medium:t}){return t==="audio"?"voice, as audio":e==="voice"?"voice, as text":"text"}function fr(e,t){let r=e.find(s=>s.turn===t);if(!r)return[];let[i,o]=[b(r.first_ms??r.last_ms),b(r.last_ms)];return[i===o?o:`${o} (first output ${i})`,r.dead_air_ms===void 0?"":`dead air ${b(r.dead_air_ms)}`,r.barge_in_ms===void 0?"":`spoke on for ${b(r.barge_in_ms)} when interrupted`,r.tokens?`${ee(r.tokens)} tokens`:""]}function mr({entry:e,quotes:t}){switch(e.role){case"caller":return n(Qt,{entry:e,quotes:t});case"agent":return n(en,{entry:e,quotes:t});case"tool":return n(tn,{entry:e,quotes:t});case"state":return n(nn,{entry:e,quotes:t})}}function an({scenario:e,trial:t,options:r}){let i=t.status==="failed"?e.baseline_transcript:void 0,o=r.statuses.findIndex(s=>s!=="errored")===r.trial;return n(g,{children:[i&&n(sn,{title:"Against a passing baseline conversation",of:Ze(i,t.transcript)}),o&&n(sn,{title:"Answers changed since the previous run",of:Qe({...e,trials:[t]})})]})}function sn({title:e,of:{rows:t,turnsLeftOut:r}}){return t.length===0?null:n("section",{class:"panel diff",children:[n("h2",{children:[e,n("span",{class:"quiet",children:[n("del",{children:"before"})," ",n("ins",{children:"now"})]})]}),n("dl",{children:t.map(({turn:i,role:o,parts:s})=>n(g,{children:[n("dt",{children:`${i} ${o}`}),n("dd",{class:"text",children:s.map(gr)})]}))}),r>0&&n("p",{class:"quiet",children:[Y(r,"later turn")," left out"]})]})}function gr({kind:e,text:t}){let r=y(t);return e==="same"?r:e==="added"?n("ins",{children:r}):n("del",{children:r})}var ln=.02;function cn({trace:e}){if(e.length===0)return null;let t=e.reduce((i,o)=>Math.max(i,o.start_ms+o.duration_ms),1),r=e.some(({tokens:i})=>i);return n("section",{class:"panel",children:[n("h2",{children:"Timeline"}),n("table",{class:"timeline",children:[n("tr",{children:[n("th",{children:"Step"}),n("td",{}),n("th",{class:"number",children:"Time"}),r&&n("th",{class:"number",children:"Tokens"})]}),e.map(i=>n(g,{children:[n("tr",{children:[n("td",{children:hr(i)}),n("td",{class:"bar",children:n("svg",{"aria-hidden":"true",children:n("rect",{class:i.fault?"failed":`step-${i.kind}`,x:w(Math.min(i.start_ms,t*(1-ln)),t),width:w(Math.max(i.duration_ms,t*ln),t),height:"100%",rx:"2"})})}),n("td",{class:"number",children:b(i.duration_ms)}),r&&n("td",{class:"number",children:i.tokens?ee(i.tokens):""})]}),i.fault&&n("tr",{children:n("td",{class:"fault",colspan:r?4:3,children:p(i.fault)})})]}))]})]})}function hr({kind:e,turn:t,name:r}){return e==="tool"?`${t} ${p(r??e)}`:e==="agent"||e==="simulator"?`${t} ${e}`:e}var yr={script:"the script ended",caller:"the caller ended it",agent:"the agent ended it",max_turns:"stopped at max_turns",max_tool_steps:"stopped at max_tool_steps",no_answer:"the agent gave no answer",no_answer_in_time:"the agent did not answer in time",agent_fault:"the agent's service failed",error:"ended by an error",cancelled:"cancelled"};function Be({run:e,scenario:t,trial:r,options:i,audio:o}){let s=Le(i.scenario,i.trial),{error:a}=r;return n("article",{id:s,class:"trial",children:[n("a",{class:"back",href:i.links.run(e.run_id),children:"\u2190 All scenarios"}),n("header",{class:"panel summary",children:[n("div",{class:"heading",children:[n(N,{tone:r.status}),n("div",{children:[n("h1",{children:p(t.name)}),n(x,{of:[`trial ${i.trial+1} of ${i.statuses.length} ${r.status}`,yr[r.ended_by],b(r.duration_seconds*1e3),...te(r.usage)]})]})]}),t.description&&n("p",{class:"text",children:y(t.description)}),n("div",{class:"standing",children:[i.statuses.length>1&&n(xr,{runId:e.run_id,options:i}),n("p",{class:"quiet",children:Z(t)})]}),n(E,{of:[a&&`${ze[Ke(a,r)]}: ${a.message}`,...r.notes]})]}),n("div",{class:"columns",children:[n("div",{children:[n(on,{trial:r,id:s,audio:o}),n(an,{scenario:t,trial:r,options:i})]}),n("aside",{children:[n(Zt,{trial:r,id:s}),n(cn,{trace:r.trace}),n("section",{class:"panel",children:[n("h2",{children:["Run it again",n("button",{type:"button",class:"scripted","data-copy":"",children:"Copy"})]}),n("pre",{class:"command",children:tt(e,t)}),n(x,{of:[`conversation ${r.conversation_id}`]})]})]})]})]})}var br=15;function xr({runId:e,options:t}){let{links:r,scenario:i,trial:o,statuses:s}=t,a=[0,s.indexOf("failed"),s.length-1];return n("nav",{class:"pager","aria-label":"Trials",children:s.map((l,c)=>(Math.abs(c-o)<=br||a.includes(c))&&n("a",{class:l,href:r.trial(e,i,c),"aria-label":`Trial ${c+1}, ${l}`,"aria-current":c===o?"page":void 0,children:`${W[l]} ${c+1}`}))})}function as(e,t={wavs:new Map}){let r=e.scenarios.flatMap((o,s)=>{let a=o.trials.map(({status:l})=>l);return o.trials.map((l,c)=>n(Be,{run:e,scenario:o,trial:l,audio:Gt(t,l.conversation_id),options:{links:Ie,scenario:s,trial:c,statuses:a}}))}),i=e.scenarios.map(o=>Ve(o.trials,s=>s));return P({title:`${A(e)} \xB7 ${e.suite}`,offline:!0},n(g,{children:[n(Pe,{result:e,links:Ie,faults:i}),r]}))}function ls(e,t,r){let i={...e,failures:[],scenarios:t.map(s=>({...s,trials:[]}))},o=U(e);return P({title:`${o?"Running":A(i)} \xB7 ${e.suite}`,live:o,history:r.links.history?.(e.suite)},n(Pe,{result:i,...r}))}function cs(e,t,r,i){let o=nt(i.links.run(e.run_id),rt(r.conversation_id));return P({title:`${t.name} \xB7 trial ${i.trial+1}`,history:i.links.history?.(e.suite)},n(Be,{run:e,scenario:t,trial:r,audio:{url:o},options:i}))}function ds(e,t){return P({title:`History \xB7 ${t.suite}`},n(zt,{history:e,...t}))}function ps(e,t){return P({title:e},n(dn,{title:e,message:t}))}function us(e){let t="The run has no result",r=e.map(({file:i,line:o,message:s,hint:a})=>[i&&`${i}${o?`:${o}`:""}:`,s,a&&`(${a})`].filter(Boolean).join(" "));return P({title:t,offline:!0},n(dn,{title:t,message:r.join(`
`)}))}function dn({title:e,message:t}){return n("section",{class:"panel problem",children:[n("h1",{children:y(e)}),n("p",{class:"text",children:y(t)})]})}export{Qn as CONTENT_SECURITY_POLICY,ds as renderHistoryPage,us as renderOfflineDiagnostics,as as renderOfflineReport,ps as renderProblemPage,ls as renderRunPage,cs as renderTrialPage};
