import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as m,c as P,d as S,e as me}from"./chunk-NG6IERS3.js";import{a as ot}from"./chunk-B4RHG72Y.js";import{A as Je,B as Z,F as Xe,G as Ye,M as Ze,N as Qe,O as Q,P as ee,Q as nt,a as ze,c as He,n as pe,p as Ve,q as ue,r as Ke,s as fe,v as Y,w as je,x as C,y as Ge}from"./chunk-POXQJ7V5.js";import"./chunk-L7AY5BTW.js";import{d as te}from"./chunk-MG3UN3FM.js";import"./chunk-UZ7SHSJY.js";import"./chunk-5VR6FYEU.js";import{a as y,b as p,d as U,j as X}from"./chunk-22GW47P6.js";import{b as et,d as tt}from"./chunk-4C3IWLAF.js";import{c as Fe}from"./chunk-KCZSP7QX.js";import{h as rt,k as it}from"./chunk-JMDACYMV.js";import{c as Ue}from"./chunk-HBPDAP4H.js";import{a as We}from"./chunk-NNP4TTW2.js";import"./chunk-JKVNYZF4.js";import"./chunk-4OTMHKU4.js";var ne=Symbol("RENDERER"),st=Symbol("ERROR_HANDLER");var at=Symbol("INTERNAL");var I=Symbol("PERMALINK"),A=Symbol.for("hono.signal"),re={},ge=Symbol("RENDERED_JSX");var cn=new Map([["className","class"],["htmlFor","for"],["crossOrigin","crossorigin"],["httpEquiv","http-equiv"],["itemProp","itemprop"],["fetchPriority","fetchpriority"],["noModule","nomodule"],["formAction","formaction"]]),be=e=>cn.get(e)||e,dn=/[\s"'<>/=`\\\x00-\x1f\x7f-\x9f]/,he=new Set,lt=1024,pn=/^[!?]|[\s"'<>/=`\\\x00-\x1f\x7f-\x9f]/,ct=new Set,un=256,B=(e,n,r)=>{e.size>=n&&e.clear(),e.add(r)},pt=e=>ct.has(e)?!0:typeof e!="string"?!1:e.length===0?!0:pn.test(e)?!1:(B(ct,un,e),!0),xe=e=>{if(he.has(e))return!0;let n=e.length;if(n===0)return!1;for(let r=0;r<n;r++){let i=e.charCodeAt(r);if(!(i>=97&&i<=122||i>=65&&i<=90||i>=48&&i<=57||i===45||i===95||i===46||i===58))return dn.test(e)?!1:(B(he,lt,e),!0)}return B(he,lt,e),!0},fn=/[\s"'():;\\/\[\]{}\x00-\x1f\x7f-\x9f]/,ye=new Set,dt=1024,mn=e=>{if(ye.has(e))return!0;let n=e.length;if(n===0)return!1;for(let r=0;r<n;r++){let i=e.charCodeAt(r);if(!(i>=97&&i<=122||i>=65&&i<=90||i>=48&&i<=57||i===45||i===95))return fn.test(e)?!1:(B(ye,dt,e),!0)}return B(ye,dt,e),!0},gn=/[;"'\\/\[\](){}]/,hn=e=>{if(!gn.test(e))return!1;let n=0,r=[];for(let i=0,o=e.length;i<o;i++){let s=e.charCodeAt(i);if(s===92){if(i===o-1)return!0;i++}else if(n!==0){if(s===10||s===12||s===13)return!0;s===n&&(n=0)}else if(s===47&&e.charCodeAt(i+1)===42){let a=e.indexOf("*/",i+2);if(a===-1)return!0;i=a+1}else if(s===34||s===39)n=s;else if(s===40)r.push(41);else if(s===91)r.push(93);else{if(s===123||s===125)return!0;if(s===41||s===93){if(r[r.length-1]!==s)return!0;r.pop()}else if(s===59&&r.length===0)return!0}}return n!==0||r.length!==0},ut=(e,n)=>{for(let[r,i]of Object.entries(e)){let o=r[0]==="-"||!/[A-Z]/.test(r)?r:r.replace(/[A-Z]/g,a=>`-${a.toLowerCase()}`);if(!mn(o))continue;if(i==null){n(o,null);continue}let s;if(typeof i=="number")s=o.match(/^(?:a|border-im|column(?:-c|s)|flex(?:$|-[^b])|grid-(?!.*gap)(?:ar|[^a])|font-w|li|or|sca|st|ta|wido|z)|ty$/)?`${i}`:`${i}px`;else if(typeof i=="string"){if(hn(i))continue;s=i}else continue;n(o,s)}};var ke=e=>(e[at]=!0,e);var ft=e=>({value:n,children:r})=>{if(!r)return;let i={children:[{tag:ke(()=>{e.push(n)}),props:{}}]};Array.isArray(r)?i.children.push(...r.flat()):i.children.push(r),i.children.push({tag:ke(()=>{e.pop()}),props:{}});let o={tag:"",props:i,type:""};return o[st]=s=>{throw e.pop(),s},o};var $=[],mt=!1,ve,we,Se=0,Re=!1,Ee=()=>{if(mt)return ve;mt=!0;let e=globalThis,n;for(let r of[()=>e.process?.getBuiltinModule?.("node:async_hooks")?.AsyncLocalStorage,()=>e.process?.mainModule?.require?.("node:async_hooks")?.AsyncLocalStorage]){try{n=r()}catch{}if(n)break}return n&&(ve=new n),ve},q=()=>Ee()?.getStore()||we,gt=()=>{Se>0&&!Re&&(Re=!0,console.warn("hono/jsx: AsyncLocalStorage is unavailable in this runtime, so useContext() after an await in an async component falls back to the context default value during server-side rendering. To get provided values across await boundaries, use a runtime with AsyncLocalStorage (Node.js >= 20.16, Deno, Bun, or Cloudflare Workers with the nodejs_compat flag)."))},Te=(e,n)=>{if(!e)return gt(),n.values;let r=e.get(n);return r||(r=[n.values[0]],e.set(n,r)),r},ht=(e,n)=>{if(!e)return gt(),n.values.at(-1);let r=e.get(n);return r?.length?r.at(-1):n.values[0]},yn=e=>(e?$.filter(n=>e.has(n)):$).map(n=>[n,ht(e,n)]),bn=(e,n,r)=>F(()=>{let i=q(),o=r.map(([a,l])=>{let c=Te(i,a);return c.push(l),c}),s=()=>{o.forEach(a=>{a.pop()})};try{let a=e();return a instanceof Promise?a.finally(s):(s(),a)}catch(a){throw s(),a}},n),F=(e,n)=>{if(q())return e();let r=n??new WeakMap,i=Ee();if(i)return i.run(r,e);we=r;let o;try{o=e()}finally{we=void 0}return!Re&&o instanceof Promise&&(Se++,o=o.finally(()=>{Se--})),o},yt=()=>{let e=q(),n=yn(e);return r=>bn(r,e,n)},bt=e=>{let n=[e],r=(i=>{let o=()=>typeof i.children=="string"?z([i.children]):xt(i.children)?kt(i.children):i.children?(Array.isArray(i.children)?new Ce("",{},i.children):i.children).toString():m(""),s=q(),a=s&&Ee();if(s&&a){let d=new WeakMap;for(let f of $){let h=s.get(f);h&&d.set(f,[...h])}Te(d,r).push(i.value);let u=a.run(d,o);return u instanceof Promise?u.then(f=>m(f,f.callbacks)):m(u)}let l=Te(s,r);l.push(i.value);let c;try{c=o()}catch(d){throw l.pop(),d}return c instanceof Promise?c.finally(()=>l.pop()).then(d=>m(d,d.callbacks)):(l.pop(),m(c))});return r.values=n,r.Provider=r,r[ne]=ft(n),$.push(r),r},M=e=>ht(q(),e);var Ae={title:[],script:["src"],style:["data-href"],link:["href"],meta:["name","httpEquiv","charset","itemProp"]},$e={},vt="data-precedence",wt=e=>e.rel==="stylesheet"&&"precedence"in e,St=(e,n)=>e==="link"?n:Ae[e].length>0;var Rt=Object.defineProperty,Tt=(e,n)=>{let r={};for(var i in e)Rt(r,i,{get:e[i],enumerable:!0});return n||Rt(r,Symbol.toStringTag,{value:"Module"}),r};var H=e=>Array.isArray(e)?e:[e];var ie=Tt({button:()=>En,form:()=>Rn,input:()=>Tn,link:()=>wn,meta:()=>Sn,script:()=>kn,style:()=>vn,title:()=>xn}),Et=new WeakMap,Ct=(e,n,r,i)=>({buffer:o,context:s})=>{if(!o)return;let a=Et.get(s)||{};Et.set(s,a);let l=a[e]||=[],c=!1,d=Ae[e],u=St(e,i!==void 0);if(u){e:for(let[,f]of l)if(!(e==="link"&&!(f.rel==="stylesheet"&&f["data-precedence"]!==void 0))){for(let h of d)if((f?.[h]??null)===r?.[h]){c=!0;break e}}}if(c?o[0]=o[0].replaceAll(n,""):u||e==="link"?l.push([n,r,i]):l.unshift([n,r,i]),o[0].indexOf("</head>")!==-1){let f;if(e==="link"||i!==void 0){let h=[];f=l.map(([E,,L],qe)=>{if(L===void 0)return[E,Number.MAX_SAFE_INTEGER,qe];let de=h.indexOf(L);return de===-1&&(h.push(L),de=h.length-1),[E,de,qe]}).sort((E,L)=>E[1]-L[1]||E[2]-L[2]).map(([E])=>E)}else f=l.map(([h])=>h);f.forEach(h=>{o[0]=o[0].replaceAll(h,"")}),o[0]=o[0].replace(/(?=<\/head>)/,()=>f.join(""))}},V=(e,n,r)=>z([new k(e,r,H(n??[]))]),K=(e,n,r,i)=>{if("itemProp"in r)return V(e,n,r);let{precedence:o,blocking:s,...a}=r;o=i?o??"":void 0,i&&(a[vt]=o);let l=new k(e,a,H(n||[])).toString();return l instanceof Promise?l.then(c=>m(c,[...c.callbacks||[],Ct(e,c,a,o)])):m(l,[Ct(e,l,a,o)])},xn=({children:e,...n})=>{let r=oe();if(r){let i=M(r);if(i==="svg"||i==="head")return new k("title",n,H(e??[]))}return K("title",e,n,!1)},kn=({children:e,...n})=>{let r=oe();return["src","async"].some(i=>!n[i])||r&&M(r)==="head"?V("script",e,n):K("script",e,n,!1)},vn=({children:e,...n})=>["href","precedence"].every(r=>r in n)?(n["data-href"]=n.href,delete n.href,K("style",e,n,!0)):V("style",e,n),wn=({children:e,...n})=>["onLoad","onError"].some(r=>r in n)||n.rel==="stylesheet"&&(!("precedence"in n)||"disabled"in n)?V("link",e,n):K("link",e,n,wt(n)),Sn=({children:e,...n})=>{let r=oe();return r&&M(r)==="head"?V("meta",e,n):K("meta",e,n,!1)},At=(e,{children:n,...r})=>new k(e,r,H(n??[])),Rn=e=>(typeof e.action=="function"&&(e.action=I in e.action?e.action[I]:void 0),At("form",e)),$t=(e,n)=>(typeof n.formAction=="function"&&(n.formAction=I in n.formAction?n.formAction[I]:void 0),At(e,n)),Tn=e=>$t("input",e),En=e=>$t("button",e);var Pt=e=>re.r?re.r(()=>e.value):e.value,j,oe=()=>j,Cn=e=>/[A-Z]/.test(e)&&e.match(/^(?:al|basel|clip(?:Path|Rule)$|co|do|fill|fl|fo|gl|let|lig|i|marker[EMS]|o|pai|pointe|sh|st[or]|text[^L]|tr|u|ve|w)/)?e.replace(/([A-Z])/g,"-$1").toLowerCase():e,An=["area","base","br","col","embed","hr","img","input","keygen","link","meta","param","source","track","wbr"],$n=new Set(["allowfullscreen","async","autofocus","autoplay","checked","controls","default","defer","disabled","download","formnovalidate","hidden","inert","ismap","itemscope","loop","multiple","muted","nomodule","novalidate","open","playsinline","readonly","required","reversed","selected","shadowrootclonable","shadowrootdelegatesfocus","shadowrootserializable"]),_t=(e,n)=>e.then(r=>{if(typeof r!="string"&&!Array.isArray(r)&&!(r instanceof k)&&!r?.[A])return r;let i=Array.isArray(r)?r:[r],o=()=>{let s=[""];return _(i,s),s.length===1?m(s[0],s.callbacks):P(s,s.callbacks)};return n?n(o):F(o)}),It=e=>(e[ge]=!0,e),Ot=e=>e instanceof String&&e.isEscaped&&!(ge in e),Nt=e=>{let n=e.toString();return n instanceof Promise?n.then(String):String(n)},Mt=(e,n,r,i,o)=>{if(!(r==="ref"||i===null||i===void 0)){if(typeof i=="boolean"&&$n.has(r)){i&&(e[0]+=`${n}${r}=""`);return}if(typeof i=="function"){if(!r.startsWith("on"))throw new Error(`Invalid prop '${r}' of type 'function' supplied to ${o?`'${o}'`:"a JSX element"}.`);return}if(e[0]+=`${n}${r}="`,r==="style"&&typeof i=="object"){let s="";ut(i,(a,l)=>{l!=null&&(s+=`${s?";":""}${a}:${l}`)}),S(s,e)}else if(typeof i=="string")S(i,e);else if(typeof i=="number"||Ot(i))e[0]+=`${i}`;else{let s=i instanceof Promise?i.then(a=>typeof a=="object"&&a!==null&&!Ot(a)?Nt(a):a):Nt(i);if(s instanceof Promise){e.unshift('"',s);return}S(s,e)}e[0]+='"'}},_=(e,n)=>{for(let r=0,i=e.length;r<i;r++){let o=e[r];if(typeof o=="string")S(o,n);else{if(typeof o=="boolean"||o===null||o===void 0)continue;if(o instanceof k)o.toStringToBuffer(n);else if(typeof o=="number")n[0]+=o;else if(o.isEscaped){n[0]+=o;let s=o.callbacks;s&&(n.callbacks||=[],n.callbacks.push(...s))}else o instanceof Promise?n.unshift("",o):Array.isArray(o)?_(o,n):o[A]&&_([Pt(o)],n)}}},z=e=>F(()=>{let n=[""];return _(e,n),n.length===1?m(n[0],n.callbacks):P(n,n.callbacks)}),xt=e=>typeof e=="object"&&e!==null&&!Array.isArray(e)&&!(e instanceof k)&&!(e instanceof Promise)&&!e.isEscaped&&typeof e.toString=="function",kt=e=>{let n=e.toString(),r=i=>z([String(i)]);return n instanceof Promise?n.then(r):r(n)},k=class{tag;props;key;children;isEscaped=!0;constructor(e,n,r){if(typeof e!="function"&&!pt(e))throw new Error(`Invalid JSX tag name: ${e}`);this.tag=e,this.props=n,this.children=r}get type(){return this.tag}get ref(){return this.props.ref||null}toString(){return F(()=>{let n=[""];return this.toStringToBuffer(n),n.length===1?"callbacks"in n?me(m(n[0],n.callbacks)).toString():n[0]:P(n,n.callbacks).then(It)})}toStringToBuffer(e){let n=this.tag,r=this.props,{children:i}=this;e[0]+=`<${n}`;let o=n==="svg"||j&&M(j)==="svg"?s=>Cn(be(s)):s=>be(s);for(let[s,a]of Object.entries(r))if(s=o(s),!!xe(s)&&(typeof a=="object"&&a!==null&&a[A]&&(a=Pt(a)),s!=="children"))if(s==="dangerouslySetInnerHTML"&&typeof a=="object"&&a!==null&&"__html"in a){if(i.length>0)throw new Error("Can only set one of `children` or `props.dangerouslySetInnerHTML`.");i=[m(a.__html)]}else Mt(e," ",s,a,n);if(An.includes(n)&&i.length===0){e[0]+="/>";return}e[0]+=">",_(i,e),e[0]+=`</${n}>`}},_e=class extends k{toStringToBuffer(e){let{children:n}=this,r={...this.props};n.length&&(r.children=n.length===1?n[0]:n);let i=re.r,o=i?i(()=>this.tag.call(null,r)):this.tag.call(null,r);typeof o=="boolean"||o==null||(o instanceof Promise?$.length===0?e.unshift("",_t(o)):e.unshift("",_t(o,yt())):o instanceof k?o.toStringToBuffer(e):Array.isArray(o)||o[A]?_([o],e):typeof o=="number"||o.isEscaped?(e[0]+=o,o.callbacks&&(e.callbacks||=[],e.callbacks.push(...o.callbacks))):S(o,e))}},Ce=class extends k{toStringToBuffer(e){_(this.children,e)}};var Lt=!1,se=(e,n,r)=>{if(!Lt){for(let i in $e)ie[i][ne]=$e[i];Lt=!0}return typeof e=="function"?new _e(e,n,r):ie[e]?new _e(ie[e],n,r):e==="svg"||e==="head"?(j||=bt(""),new k(e,n,[new _e(j,{value:e},r)])):new k(e,n,r)};var g=({children:e})=>new Ce("",{children:e},Array.isArray(e)?e:e?[e]:[]);function t(e,n,r){let i;if(!n||!("children"in n))i=se(e,n,[]);else{let o=n.children;i=Array.isArray(o)?se(e,n,o):se(e,n,[o])}return i.key=r,i}var G={passed:"\u2713",failed:"\u2715",flaky:"~",errored:"!",skipped:"\u2013",running:"\u2026"};function v({tone:e,children:n}){return t("span",{class:`badge ${e}`,children:n})}function O({tone:e}){return t("span",{class:`glyph ${e}`,role:"img","aria-label":e,children:G[e]})}function x({of:e}){return t("ul",{class:"facts",children:e.map(n=>n&&t("li",{children:p(n)}))})}function R({of:e}){return t(g,{children:e.map(n=>n&&t("p",{class:"note text",children:y(n)}))})}function D({created_at:e}){return`${e.slice(0,16).replace("T"," ")} UTC`}function J({branch:e,commit:n,dirty:r}){return p([e,n?.slice(0,7),r&&"(uncommitted changes)"].filter(Boolean).join(" "))}function b(e){return e<1e3?`${Math.round(e)} ms`:`${(e/1e3).toFixed(2)} s`}function w(e,n){return`${(n>0?100*e/n:0).toFixed(2)}%`}function ae({title:e,points:n,show:r,top:i}){let o=n.flatMap(({value:c})=>c??[]),s=o.at(-1),a=i??Math.max(0,...o),l=n.map(({label:c,value:d},u)=>d===void 0?void 0:{x:n.length>1?w(u,n.length-1):"50%",y:a>0?w(a-d,a):"100%",label:`${c}: ${r(d)}`});return t("figure",{class:"panel plot",children:[t("figcaption",{children:[e," ",t("b",{children:s===void 0?"\u2013":r(s)})]}),s===void 0?t("p",{class:"quiet",children:"None of these runs measured it."}):t("svg",{role:"img","aria-label":`${e}, oldest run first: ${o.map(r).join(", ")}`,children:[t("line",{class:"axis",x2:"100%"}),t("line",{class:"axis",x2:"100%",y1:"100%",y2:"100%"}),t("text",{y:"-7",children:r(a)}),t("text",{y:"100%",dy:"15",children:"0"}),l.map((c,d)=>{let u=l[d-1];return c&&u&&t("line",{x1:u.x,y1:u.y,x2:c.x,y2:c.y})}),l.map(c=>c&&t("circle",{cx:c.x,cy:c.y,r:"3.5",children:t("title",{children:c.label})}))]})]})}var Oe={regressed:{label:"Regressed",tone:"failed"},blocking:{label:"Failed",tone:"failed"},errored:{label:"Errored",tone:"errored"},flaky:{label:"Flaky",tone:"flaky"},known_failure:{label:"Known failure",tone:"flaky"},tolerated:{label:"Not blocking",tone:"flaky"},fixed:{label:"Fixed",tone:"passed"},passed:{label:"Passed",tone:"passed"},waiting:{label:"Waiting",tone:"running"},skipped:{label:"Skipped",tone:"skipped"}},_n=300;function On(e,n){return n&&e.status==="errored"&&e.errored_trials===0?"waiting":pe(e)}function Bt(e,n){let r=e.map((o,s)=>({scenario:o,index:s})),i=Map.groupBy(r,({scenario:o})=>On(o,n));return Object.entries(Oe).flatMap(([o,s])=>{let a=i.get(o);return a?[{kind:o,...s,members:a}]:[]})}function qt({result:e,groups:n,links:r,going:i}){let o=e.scenarios.some(a=>fe(a)!==void 0),s=[...new Set(e.scenarios.flatMap(a=>a.tags.map(p)))].sort();return t("section",{"aria-label":"Scenarios",children:[t("div",{class:i?"filters scripted":"filters",children:[t("fieldset",{id:"kinds",class:"chips","aria-label":"Status",children:[t(Dt,{kind:"all",label:"All",count:e.scenarios.length}),n.map(({kind:a,label:l,members:c})=>t(Dt,{kind:a,label:l,count:c.length}))]}),t("select",{id:"tag",class:"scripted","aria-label":"Tag",hidden:s.length===0,children:[t("option",{value:"",children:"All tags"}),s.map(a=>t("option",{value:a,children:a}))]}),t("input",{id:"search",class:"scripted",type:"search","aria-label":"Search scenarios",placeholder:"Search (press /)"})]}),t("div",{class:"panel flush",children:[t("table",{id:"scenarios",class:"list",children:[t("thead",{children:t("tr",{children:[t("th",{class:"status",children:"Status"}),t("th",{children:"Scenario"}),o&&t("th",{class:"number",children:"Baseline"}),t("th",{class:"number",children:o?"This run":"Passed"})]})}),n.map(a=>t("tbody",{"data-kind":a.kind,children:a.members.map(({scenario:l,index:c})=>t("tr",{"data-tags":JSON.stringify(l.tags.map(p)),children:[t("td",{children:t(v,{tone:a.tone,children:a.label})}),t(Nn,{scenario:l,reason:a.kind==="waiting"?void 0:Ln(l),linkTo:d=>r.trial(e.run_id,c,d)}),o&&t("td",{class:"number quiet",children:fe(l)??"\u2013"}),t("td",{class:"number",children:ue(l)>0?Ke(l):"\u2013"})]}))}))]}),t("p",{id:"shown",class:"quiet",role:"status"})]})]})}function Dt({kind:e,label:n,count:r}){return t("label",{children:[t("input",{type:"radio",name:"kind",id:`kind-${e}`,value:e,checked:e==="all"}),n," ",t("b",{children:r})]})}function Nn(e){let{scenario:n,reason:r,linkTo:i}=e,o=ue(n)+n.errored_trials>0,s=["failed","errored"].map(l=>n.trials.findIndex(({status:c})=>c===l)),a=p(n.name);return t("td",{children:[o?t("a",{class:"name",href:i(s.find(l=>l>=0)??0),children:a}):t("span",{class:"name",children:a})," ",n.tags.map(l=>t("span",{class:"tag",children:`${p(l)} `})),n.answers?.some(({changed:l})=>l)&&t("span",{class:"tag changed",children:"answers changed "}),r&&t("p",{children:`${U(p(r),_n)} `}),t("p",{class:"quiet",children:p([`${n.file}:${n.line}`,n.description].filter(Boolean).join(" \xB7 "))})]})}function Ln(e){if(e.status==="skipped")return e.skip_reason;if(pe(e)!=="passed")return He(e)[0]?.headline??Y(e)}function W(e){return!te(e.status)&&!e.interrupted}function Ne({result:e,links:n,progress:r}){let i=W(e),o=Bt(e.scenarios,i),s=i?"running":e.verdict;return t("div",{id:"run",children:[t("section",{id:"summary",class:"panel summary",children:[t("div",{class:"heading",children:[t(O,{tone:s}),t("div",{children:[t("h1",{children:i?Pn(e,r):C(e)}),t(x,{of:[`suite ${e.suite}`,`agent ${e.agent}${e.version===null?"":` (${e.version})`}`,J(e),Je(e,p)]})]})]}),i?t("progress",{"aria-label":"Trials finished",value:r?.finished,max:r?.total}):t(In,{groups:o,total:e.scenarios.length}),t(x,{of:[D(e),Z(e.duration_seconds),...ee(e.usage),Ze(e),`run ${e.run_id}`]}),t(R,{of:[e.interrupted&&`The run was interrupted. Go on with: tableread resume ${e.run_id}`,e.stopped?.message,nt(e),je(e,p),...e.notes]})]}),t(qt,{result:e,groups:o,links:n,going:i})]})}function Pn({status:e},n){return e==="queued"?"Waiting to start":n?`Running: ${n.finished} of ${n.total} trials finished`:"Running"}function In({groups:e,total:n}){let r=0;return t("svg",{class:"shares","aria-hidden":"true",children:e.map(({tone:i,members:o})=>{let s=w(r,n);return r+=o.length,t("rect",{class:i,x:s,width:w(o.length,n),height:"100%"})})})}function Ft({history:e,links:n,suites:r,suite:i}){let o=e.filter(({run:a})=>te(a.status)).reverse(),s=a=>o.map(l=>({label:D(l.run),value:a(l)??void 0}));return t(g,{children:[t("div",{class:"filters",children:[t("h1",{children:["History of ",p(i)]}),n.history&&r.length>1&&t("nav",{class:"chips","aria-label":"Suites",children:r.map(a=>t("a",{href:n.history?.(a),"aria-current":a===i?"page":void 0,children:p(a)}))})]}),o.length>0&&t(g,{children:[t("div",{class:"plots",children:[t(ae,{title:"Trials passed",points:s(Dn),show:Ve,top:1}),t(ae,{title:"Cost of a run",points:s(({run:a})=>Fe(a.usage).cost_usd),show:Mn}),t(ae,{title:"Latency of a turn",points:s(a=>a.latency_ms),show:b})]}),t(qn,{history:o,links:n})]}),e.length>0?t(zn,{history:e,links:n}):t("p",{class:"panel",children:["No runs yet. Start one with ",t("code",{children:"tableread run"}),"."]})]})}var Mn=e=>`$${Number(e.toPrecision(3))}`;function Dn({scenarios:e}){let n=e.reduce((i,o)=>i+o.passed_trials,0),r=e.reduce((i,o)=>i+o.failed_trials,0);return n+r>0?n/(n+r):void 0}function Bn(e){let n=e.flatMap(o=>o&&o.passed_trials+o.failed_trials>0?[o.status]:[]),r=n.filter(o=>o==="passed"||o==="failed");return r.filter((o,s)=>s>0&&o!==r[s-1]).length+n.filter(o=>o==="flaky").length}function qn({history:e,links:n}){let r=e.map(({scenarios:o})=>new Map(o.map(s=>[s.name,s]))),i=[...new Set(r.toReversed().flatMap(o=>[...o.keys()]))].map(o=>{let s=r.map(a=>a.get(o));return{name:o,cells:s,flips:Bn(s),failures:s.filter(a=>a?.failed_trials).length}}).sort((o,s)=>s.flips-o.flips||s.failures-o.failures);return t("section",{class:"panel",children:[t("h2",{children:"Scenarios by run"}),t(x,{of:["least steady first","newest run on the right","\u2713 passed","\u2715 failed","~ flaky","! errored","\u2013 skipped"]}),t("div",{class:"scroll",children:t("table",{class:"grid",children:[t("thead",{children:t("tr",{children:[t("th",{children:"Scenario"}),e.map(({run:o},s)=>t("th",{children:t("a",{href:n.run(o.run_id),title:`${D(o)} ${J(o)}`,children:s+1})})),t("td",{})]})}),t("tbody",{children:i.map(o=>t("tr",{children:[t("th",{scope:"row",children:p(o.name)}),o.cells.map(Fn),t("td",{class:"flips",children:o.flips>0&&X(o.flips,"flip")})]}))})]})})]})}function Fn(e){if(!e)return t("td",{});let{status:n,passed_trials:r,failed_trials:i,blocking:o}=e,s=i>0?`${r}/${r+i} passed${o?", blocking":""}`:void 0;return t("td",{class:n,title:s,children:G[n]})}function zn({history:e,links:n}){return t("section",{class:"panel flush",children:t("table",{class:"list",children:[t("thead",{children:t("tr",{children:[t("th",{class:"status",children:"Verdict"}),t("th",{children:"Run"}),t("th",{class:"number",children:"Time"})]})}),t("tbody",{children:e.map(({run:r})=>{let i=W(r),o=i?"running":r.verdict;return t("tr",{children:[t("td",{children:t(v,{tone:o,children:o})}),t("td",{children:[t("a",{class:"name",href:n.run(r.run_id),children:C(r)}),t(x,{of:[D(r),J(r),r.agent,r.version,...i?[]:Ge(r)]})]}),t("td",{class:"number",children:Z(r.duration_seconds)})]})})})]})})}function Le(e,n){return`s-${e}-t-${n}`}var Pe={run:()=>"#run",trial:(e,n,r)=>`#${Le(n,r)}`};var Ie=`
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
`;var Hn=`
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
`,Vn=`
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
`,Kn=`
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
`,jn=`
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
`,Gn=`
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
`,Me=Hn+Vn+Kn+jn+Gn;var zt=e=>`'sha256-${btoa(String.fromCharCode(...it(rt(e))))}'`,Ht=["default-src 'none'",`style-src ${zt(Me)}`,`script-src ${zt(Ie)}`,"img-src data:","connect-src 'self'","base-uri 'none'","form-action 'none'"].join("; "),Jn=`${Ht}; media-src 'self'; frame-ancestors 'none'`,Wn=`${Ht}; media-src data:`,Vt="M4 1h12a3 3 0 0 1 3 3v8a3 3 0 0 1-3 3H9l-5 4v-4a3 3 0 0 1-3-3V4a3 3 0 0 1 3-3zm1 4v2h10V5zm0 4v2h6V9z",Un=`data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><path fill="#5b54e0" fill-rule="evenodd" d="${Vt}"/></svg>`)}`;function N({title:e,offline:n,live:r,history:i},o){return`<!doctype html>${t("html",{lang:"en",children:[t("head",{children:[t("meta",{charset:"utf-8"}),n&&t("meta",{"http-equiv":"Content-Security-Policy",content:Wn}),t("meta",{name:"viewport",content:"width=device-width, initial-scale=1"}),t("meta",{name:"referrer",content:"no-referrer"}),t("meta",{name:"robots",content:"noindex"}),t("title",{children:`${p(e)} \xB7 Tableread`}),t("link",{rel:"icon",href:Un}),t("style",{children:m(Me)}),r&&t("noscript",{children:t("meta",{"http-equiv":"refresh",content:"10"})})]}),t("body",{class:n?"offline":void 0,"data-live":r?"":void 0,children:[t("header",{class:"top",children:[t("span",{class:"brand",children:[t("svg",{viewBox:"0 0 20 20","aria-hidden":"true",children:t("path",{"fill-rule":"evenodd",d:Vt})}),"Tableread"]}),i&&t("a",{href:i,children:"History"})]}),t("main",{children:o}),t("script",{children:m(Ie)})]})]})}`}var Xn="None of this call was kept: the run had reached its limit on recordings, or could not store it.",Yn="The recording stops before the call did: it reached a limit, or the rest could not be stored.",Zn=`which holds ${We.recordedSecondsPerFile/60} minutes of audio, failures first. \`tableread view\` plays it.`;function Kt({wavs:e,problem:n},r){let i=e.get(r);return i?{url:`data:audio/wav;base64,${i}`}:{missing:`The recording is left out of this file, ${n?`since fetching failed. ${n}`:Zn}`}}function jt({recording:e,source:n}){return e?e.seconds===0?t(R,{of:[Xn]}):"missing"in n?t(R,{of:[n.missing]}):t("div",{class:"recording",children:[t("audio",{controls:!0,preload:"metadata",src:n.url,"aria-label":"Recording of the call"}),t(x,{of:[b(e.seconds*1e3),"caller on the left","agent on the right"]}),t(R,{of:[e.truncated&&Yn]})]}):null}var Gt=["failed","errored","passed","skipped"],Qn=120;function Jt({turn:e,evidence:n}){return e??n?.at(-1)?.turn}function Wt({expected:e,source:n,assertion:r}){return p(e??(n.replace(/^\s*-\s*/,"")||r))}function Ut({check:e,id:n}){let{status:r,assertion:i,message:o,expected:s,actual:a,score:l,evidence:c=[]}=e,d=r==="failed"||r==="errored",u=d?{expected:s,actual:a,score:l}:{reason:o,score:l};return t("div",{id:n,class:`check ${r}`,children:[t(O,{tone:r}),t("div",{children:[t("p",{class:"text",children:d?t("b",{children:y(o??`${i} ${r}`)}):Wt(e)}),t("dl",{children:[Object.entries(u).map(([f,h])=>h!==void 0&&t(g,{children:[t("dt",{children:f}),t("dd",{class:"text",children:y(String(h))})]})),c.map(({turn:f,quote:h})=>t(g,{children:[t("dt",{children:["turn ",f]}),t("dd",{children:t("q",{class:"text",children:y(h)})})]}))]}),t("p",{class:"quiet",children:p(`${i} \xB7 ${e.file}:${e.line}`)})]})]})}function Xt({trial:{checks:e},id:n}){if(e.length===0)return null;let r=[...e.entries()].sort(([,o],[,s])=>Gt.indexOf(o.status)-Gt.indexOf(s.status)),i=e.filter(({status:o})=>o==="passed").length;return t("section",{class:"panel",children:[t("h2",{children:["Checks ",t("span",{class:"quiet",children:`${i} of ${e.length} passed`})]}),t("ul",{class:"checks",children:r.map(([o,s])=>t("li",{children:[t(O,{tone:s.status}),t("a",{href:`#${n}-c-${o}`,children:[U(Wt(s),Qn),t("p",{class:"quiet",children:p(s.assertion)})]})]}))})]})}var er=/^https?:\/\/[^\s\p{C}]+$/iu,tr=100;function le({of:e,quotes:n}){if(typeof e=="string"){let i=t(T,{text:e,quotes:n});return er.test(e)?t("a",{href:e,rel:"noopener noreferrer nofollow",children:i}):i}let r=JSON.stringify(e);return t("code",{children:t(T,{text:r.length>tr?JSON.stringify(e,null,2):r,quotes:n})})}function T({text:e,quotes:n}){return t("span",{class:"text",children:nr(e,n).map(({words:r,marked:i})=>i?t("mark",{children:y(r)}):y(r))})}var De=e=>ot(e).replaceAll(" ","");function nr(e,n){let r=n.map(d=>De(d).replace(/^"(.+)"$/,"$1")).filter(d=>d!==""&&De(e).includes(d));if(r.length===0)return[{words:e,marked:!1}];let i=e.match(new RegExp("\\P{M}\\p{M}*|\\p{M}+","gu"))??[],o=i.map(De),s=o.flatMap((d,u)=>new Array(d.length).fill(u)),a=o.join(""),l=i.map(()=>!1);for(let d of r){let u=a.indexOf(d);u>=0&&l.fill(!0,s[u],(s[u+d.length-1]??0)+1)}let c=[];for(let[d,u]of i.entries()){let f=c.at(-1);f&&f.marked===l[d]?f.words+=u:c.push({words:u,marked:l[d]===!0})}return c}function Yt({entry:e,quotes:n}){let{text:r,simulated:i,meant:o,silence_seconds:s,dtmf:a,interrupts_after_ms:l,input:c,attachments:d=[]}=e,u=r.trim()===""&&!a&&c===void 0&&d.length===0;return t("div",{class:"message caller",children:[t("span",{class:"who",children:i?"Caller (simulated)":"Caller"}),l!==void 0&&t("i",{class:"remark",children:`cuts in after ${b(l)}`}),t("div",{class:"bubble",children:[u?t("i",{children:s?`silence for ${s} s`:"silence"}):t(T,{text:r,quotes:n}),a&&t("div",{children:[t("i",{children:"presses"})," ",t("kbd",{children:p(a)})]}),c!==void 0&&t(le,{of:c,quotes:n})]}),o!==void 0&&t("span",{class:"remark",children:[t("i",{children:"meant:"})," ",t(T,{text:o,quotes:n})]}),t(tn,{kind:"Attachments",of:d.map(f=>`Attached: ${f}`),quotes:n})]})}function Zt({entry:e,quotes:n}){let{text:r,interrupted:i,buttons:o=[],cards:s=[],sources:a=[]}=e;return t("div",{class:"message agent",children:[t("span",{class:"who",children:"Agent"}),t("div",{class:"bubble",children:r.trim()===""?t("i",{children:"no words"}):t(T,{text:r,quotes:n})}),i&&t("i",{class:"remark",children:"cut off here by the caller"}),s.map(({title:l,...c})=>t("div",{class:"card",children:[t("b",{children:t(T,{text:l??"Card",quotes:n})}),t(ce,{of:c,quotes:n})]})),t(tn,{kind:"Buttons",of:o.map(({label:l})=>l),quotes:n}),a.length>0&&t("span",{class:"who",children:"Sources"}),a.length>0&&t("ol",{class:"sources","aria-label":"Sources",children:a.map(l=>t("li",{children:Ue(l)?t(ce,{of:l,quotes:n}):t(le,{of:l,quotes:n})}))})]})}var rr={mocked:"running",live:"flaky",blocked:"failed",invalid:"failed",signal:"skipped",reported:"skipped"},ir=600;function Qt({entry:e,quotes:n}){let{name:r,origin:i,mock:o,result:s,error:a}=e,l={arguments:e.arguments,result:s,error:a};return t("details",{class:"tool",open:n.length>0||JSON.stringify(l).length<=ir,children:[t("summary",{children:[t("code",{children:p(r)}),t(v,{tone:rr[i],children:o?`${i}: ${p(o)}`:i}),a!==void 0&&t(v,{tone:"failed",children:"failed"})]}),t(ce,{of:l,quotes:n})]})}function en({entry:e,quotes:n}){let{role:r,turn:i,...o}=e;return t("div",{class:"state",children:t(ce,{of:o,quotes:n})})}function tn({kind:e,of:n,quotes:r}){return n.length===0?null:t("ul",{class:"labels","aria-label":e,children:n.map(i=>t("li",{children:t(T,{text:i,quotes:r})}))})}function ce({of:e,quotes:n}){let r=Object.entries(e).filter(([,i])=>i!==void 0);return t("dl",{children:r.map(([i,o])=>t(g,{children:[t("dt",{children:p(i)}),t("dd",{children:t(le,{of:o,quotes:n})})]}))})}function nn({trial:e,id:n,audio:r}){let i=Map.groupBy(e.transcript,({turn:l})=>l),o=e.checks.flatMap(l=>l.evidence??[]),s=Map.groupBy(e.checks.entries(),([,l])=>{let c=Jt(l);return c!==void 0&&i.has(c)?c:"end"}),a=l=>s.get(l)?.map(([c,d])=>t(Ut,{check:d,id:`${n}-c-${c}`}));return t("section",{class:"panel chat",children:[t("h2",{children:["Conversation ",t(v,{tone:"skipped",children:or(e)})]}),t(jt,{recording:e.recording,source:r}),i.size===0&&t("p",{class:"quiet",children:"Nothing was said."}),[...i].map(([l,c])=>{let d=o.filter(u=>u.turn===l).map(({quote:u})=>u);return t("div",{class:"turn","data-turn":l,children:[t(x,{of:[l===0?"Greeting":`Turn ${l}`,...sr(e.turns,l)]}),c.map(u=>t(ar,{entry:u,quotes:d})),a(l)]})}),s.has("end")&&t("div",{class:"turn",children:[t(x,{of:["The whole conversation"]}),a("end")]})]})}function or({channel:e,medium:n}){return n==="audio"?"voice, as audio":e==="voice"?"voice, as text":"text"}function sr(e,n){let r=e.find(s=>s.turn===n);if(!r)return[];let[i,o]=[b(r.first_ms??r.last_ms),b(r.last_ms)];return[i===o?o:`${o} (first output ${i})`,r.dead_air_ms===void 0?"":`dead air ${b(r.dead_air_ms)}`,r.barge_in_ms===void 0?"":`spoke on for ${b(r.barge_in_ms)} when interrupted`,r.tokens?`${Q(r.tokens)} tokens`:""]}function ar({entry:e,quotes:n}){switch(e.role){case"caller":return t(Yt,{entry:e,quotes:n});case"agent":return t(Zt,{entry:e,quotes:n});case"tool":return t(Qt,{entry:e,quotes:n});case"state":return t(en,{entry:e,quotes:n})}}function on({scenario:e,trial:n,options:r}){let i=n.status==="failed"?e.baseline_transcript:void 0,o=r.statuses.findIndex(s=>s!=="errored")===r.trial;return t(g,{children:[i&&t(rn,{title:"Against a passing baseline conversation",of:Xe(i,n.transcript)}),o&&t(rn,{title:"Answers changed since the previous run",of:Ye({...e,trials:[n]})})]})}function rn({title:e,of:{rows:n,turnsLeftOut:r}}){return n.length===0?null:t("section",{class:"panel diff",children:[t("h2",{children:[e,t("span",{class:"quiet",children:[t("del",{children:"before"})," ",t("ins",{children:"now"})]})]}),t("dl",{children:n.map(({turn:i,role:o,parts:s})=>t(g,{children:[t("dt",{children:`${i} ${o}`}),t("dd",{class:"text",children:s.map(lr)})]}))}),r>0&&t("p",{class:"quiet",children:[X(r,"later turn")," left out"]})]})}function lr({kind:e,text:n}){let r=y(n);return e==="same"?r:e==="added"?t("ins",{children:r}):t("del",{children:r})}var sn=.02;function an({trace:e}){if(e.length===0)return null;let n=e.reduce((i,o)=>Math.max(i,o.start_ms+o.duration_ms),1),r=e.some(({tokens:i})=>i);return t("section",{class:"panel",children:[t("h2",{children:"Timeline"}),t("table",{class:"timeline",children:[t("tr",{children:[t("th",{children:"Step"}),t("td",{}),t("th",{class:"number",children:"Time"}),r&&t("th",{class:"number",children:"Tokens"})]}),e.map(i=>t(g,{children:[t("tr",{children:[t("td",{children:cr(i)}),t("td",{class:"bar",children:t("svg",{"aria-hidden":"true",children:t("rect",{class:i.fault?"failed":`step-${i.kind}`,x:w(Math.min(i.start_ms,n*(1-sn)),n),width:w(Math.max(i.duration_ms,n*sn),n),height:"100%",rx:"2"})})}),t("td",{class:"number",children:b(i.duration_ms)}),r&&t("td",{class:"number",children:i.tokens?Q(i.tokens):""})]}),i.fault&&t("tr",{children:t("td",{class:"fault",colspan:r?4:3,children:p(i.fault)})})]}))]})]})}function cr({kind:e,turn:n,name:r}){return e==="tool"?`${n} ${p(r??e)}`:e==="agent"||e==="simulator"?`${n} ${e}`:e}var dr={script:"the script ended",caller:"the caller ended it",agent:"the agent ended it",max_turns:"stopped at max_turns",max_tool_steps:"stopped at max_tool_steps",no_answer:"the agent gave no answer",no_answer_in_time:"the agent did not answer in time",agent_fault:"the agent's service failed",error:"ended by an error",cancelled:"cancelled"};function Be({run:e,scenario:n,trial:r,options:i,audio:o}){let s=Le(i.scenario,i.trial),{error:a}=r;return t("article",{id:s,class:"trial",children:[t("a",{class:"back",href:i.links.run(e.run_id),children:"\u2190 All scenarios"}),t("header",{class:"panel summary",children:[t("div",{class:"heading",children:[t(O,{tone:r.status}),t("div",{children:[t("h1",{children:p(n.name)}),t(x,{of:[`trial ${i.trial+1} of ${i.statuses.length} ${r.status}`,dr[r.ended_by],b(r.duration_seconds*1e3),...ee(r.usage)]})]})]}),n.description&&t("p",{class:"text",children:y(n.description)}),t("div",{class:"standing",children:[i.statuses.length>1&&t(ur,{runId:e.run_id,options:i}),t("p",{class:"quiet",children:Y(n)})]}),t(R,{of:[a&&`${ze[a.source]}: ${a.message}`,...r.notes]})]}),t("div",{class:"columns",children:[t("div",{children:[t(nn,{trial:r,id:s,audio:o}),t(on,{scenario:n,trial:r,options:i})]}),t("aside",{children:[t(Xt,{trial:r,id:s}),t(an,{trace:r.trace}),t("section",{class:"panel",children:[t("h2",{children:["Run it again",t("button",{type:"button",class:"scripted","data-copy":"",children:"Copy"})]}),t("pre",{class:"command",children:Qe(e,n)}),t(x,{of:[`conversation ${r.conversation_id}`]})]})]})]})]})}var pr=15;function ur({runId:e,options:n}){let{links:r,scenario:i,trial:o,statuses:s}=n,a=[0,s.indexOf("failed"),s.length-1];return t("nav",{class:"pager","aria-label":"Trials",children:s.map((l,c)=>(Math.abs(c-o)<=pr||a.includes(c))&&t("a",{class:l,href:r.trial(e,i,c),"aria-label":`Trial ${c+1}, ${l}`,"aria-current":c===o?"page":void 0,children:`${G[l]} ${c+1}`}))})}function es(e,n={wavs:new Map}){let r=e.scenarios.flatMap((i,o)=>{let s=i.trials.map(({status:a})=>a);return i.trials.map((a,l)=>t(Be,{run:e,scenario:i,trial:a,audio:Kt(n,a.conversation_id),options:{links:Pe,scenario:o,trial:l,statuses:s}}))});return N({title:`${C(e)} \xB7 ${e.suite}`,offline:!0},t(g,{children:[t(Ne,{result:e,links:Pe}),r]}))}function ts(e,n,r){let i={...e,failures:[],scenarios:n.map(s=>({...s,trials:[]}))},o=W(e);return N({title:`${o?"Running":C(i)} \xB7 ${e.suite}`,live:o,history:r.links.history?.(e.suite)},t(Ne,{result:i,...r}))}function ns(e,n,r,i){let o=et(i.links.run(e.run_id),tt(r.conversation_id));return N({title:`${n.name} \xB7 trial ${i.trial+1}`,history:i.links.history?.(e.suite)},t(Be,{run:e,scenario:n,trial:r,audio:{url:o},options:i}))}function rs(e,n){return N({title:`History \xB7 ${n.suite}`},t(Ft,{history:e,...n}))}function is(e,n){return N({title:e},t(ln,{title:e,message:n}))}function os(e){let n="The run has no result",r=e.map(({file:i,line:o,message:s,hint:a})=>[i&&`${i}${o?`:${o}`:""}:`,s,a&&`(${a})`].filter(Boolean).join(" "));return N({title:n,offline:!0},t(ln,{title:n,message:r.join(`
`)}))}function ln({title:e,message:n}){return t("section",{class:"panel problem",children:[t("h1",{children:y(e)}),t("p",{class:"text",children:y(n)})]})}export{Jn as CONTENT_SECURITY_POLICY,rs as renderHistoryPage,os as renderOfflineDiagnostics,es as renderOfflineReport,is as renderProblemPage,ts as renderRunPage,ns as renderTrialPage};
