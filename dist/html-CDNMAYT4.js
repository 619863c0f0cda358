import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{b as g,c as N,d as T,e as ae}from"./chunk-NG6IERS3.js";import{d as rt,g as oe,h as it,n as st}from"./chunk-CCITJYCB.js";import{b as lt}from"./chunk-45F4OEZI.js";import{h as ot,k as at}from"./chunk-JMDACYMV.js";import{a as et,b as tt}from"./chunk-NQCND6XN.js";import{e as je,g as Ke,i as We,n as Je,o as Xe,p as Ye,q as Ze,r as Qe}from"./chunk-5T5IYZHN.js";import{b as Ge,d as Ue}from"./chunk-OGNSDOTC.js";import{a as nt}from"./chunk-CHCHDKEA.js";import"./chunk-L7AY5BTW.js";import{a as se,d as ze}from"./chunk-AYFE6HYD.js";import{a as He}from"./chunk-YWPGYCOO.js";import{a as y,b as p,d as U,f as W,h as J,i as qe,j as X,k as x,l as Fe}from"./chunk-NI3ONTMM.js";import{h as De}from"./chunk-7KKRX2BC.js";import"./chunk-3H4PF32U.js";import{c as Be}from"./chunk-UGXNA33O.js";import{c as Ve}from"./chunk-PQQBASFL.js";import{a as Me}from"./chunk-EWPKAVZR.js";import"./chunk-5FC2PYAY.js";import"./chunk-4OTMHKU4.js";function ct(e){let t=Map.groupBy(e.filter(({run:i})=>De(i.status)),({run:i})=>`Agent ${i.agent}${i.version===null?"":`, version ${i.version}`}`),r=i=>i.every(({run:s})=>s.selection?.version??s.selection?.agent);return{runs:e.map(({run:i})=>se(i)),series:[...t].sort(([,i],[,s])=>Number(r(i))-Number(r(s))).map(([i,s])=>{let o=s.toReversed();return{name:i,runs:o.map(cn),scenarios:dn(o)}})}}function cn({run:e,scenarios:t,latency_ms:r}){let i=t.reduce((o,a)=>o+a.passed_trials,0),s=t.reduce((o,a)=>o+a.failed_trials,0);return{...se(e),passRate:i+s>0?i/(i+s):void 0,costUsd:Be(e.usage).cost_usd,latencyMs:r??void 0}}function dn(e){let t=e.map(({scenarios:r})=>new Map(r.map(i=>[i.name,i])));return[...new Set(t.toReversed().flatMap(r=>[...r.keys()]))].map(r=>{let i=t.map(s=>s.get(r));return{name:r,cells:i,flips:pn(i),failures:i.filter(s=>s?.failed_trials).length}}).sort((r,i)=>i.flips-r.flips||i.failures-r.failures)}function pn(e){let t=e.flatMap(s=>s&&s.passed_trials+s.failed_trials>0?[s.status]:[]),r=t.filter(s=>s==="passed"||s==="failed");return r.filter((s,o)=>o>0&&s!==r[o-1]).length+t.filter(s=>s==="flaky").length}var un={script:"the script ended",caller:"the caller ended it",agent:"the agent ended it",max_turns:"stopped at max_turns",max_tool_steps:"stopped at max_tool_steps",no_answer:"the agent gave no answer",no_answer_in_time:"the agent did not answer in time",agent_fault:"the agent's service failed",error:"ended by an error",cancelled:"cancelled"};function le(e,t,r,i){let s=We(r),{status:o,error:a,transcript:l}=s,{name:c,description:d,baseline_transcript:u}=t,f=mn(s),m=i.statuses.findIndex(b=>b!=="errored")===i.trial;return{runId:e.run_id,position:i,scenario:{name:c,description:d,explanation:je(e,t),statistics:Ke(t)},status:o,ending:un[s.ended_by],seconds:s.duration_seconds,usage:He(s.usage),notes:[...a?[`${Ze[Qe(a)]}: ${a.message}`]:[],...s.typed_notes.map(({message:b})=>b)],medium:fn(s),recording:s.recording,turns:f,checks:s.checks.map((b,C)=>hn(b,C,f)),trace:s.trace,baselineChanges:o==="failed"&&u?Je(u,l):void 0,answerChanges:m?Xe(t,l):void 0,rerun:Ye(e,t),conversationId:s.conversation_id}}function fn({channel:e,medium:t}){return t==="audio"?"voice, as audio":e==="voice"?"voice, as text":"text"}function mn({transcript:e,turns:t,checks:r}){let i=r.flatMap(s=>s.evidence??[]);return[...Map.groupBy(e,({turn:s})=>s)].map(([s,o])=>{let a=t.find(c=>c.turn===s),l=i.filter(c=>c.turn===s).map(({quote:c})=>c);return{turn:s,entries:o,measures:a?gn(a):[],quotes:l}})}function gn({first_ms:e,last_ms:t,dead_air_ms:r,barge_in_ms:i,tokens:s}){let[o,a]=[x(e??t),x(t)];return[o===a?a:`${a} (first output ${o})`,...r===void 0?[]:[`dead air ${x(r)}`],...i===void 0?[]:[`kept speaking for ${x(i)} when interrupted`],...s?[`${J(s)} tokens`]:[]]}function hn(e,t,r){let i=e.turn??e.evidence?.at(-1)?.turn;return{...e,index:t,label:yn(e),shownAtTurn:r.find(({turn:s})=>s===i)?.turn}}function yn(e){if(e.expected!==void 0)return e.expected;let t=e.assertion.replaceAll("_"," ").replace(/^./,i=>i.toUpperCase()),r=xn(e);return r?`${t}: ${r}`:`${t}, as line ${e.line} asks`}function xn({source:e,column:t}){let r=st(e),i;return it(r,{Pair(s,{key:o,value:a}){if(!oe(o)||!oe(a)||!a.range||o.range?.[0]!==t-1)return;let[l,c]=a.range;r.errors.every(({pos:u})=>u[0]<l||u[0]>c)&&(i=rt(a)?a.source:e.slice(l,c))}}),i}var Y=Symbol("RENDERER"),dt=Symbol("ERROR_HANDLER");var pt=Symbol("INTERNAL");var _=Symbol("PERMALINK"),A=Symbol.for("hono.signal"),Z={},ce=Symbol("RENDERED_JSX");var de=`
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

// In the offline file, leaving a trial only hides it, so its audio would go on playing.
addEventListener("hashchange", () => {
  for (const audio of document.querySelectorAll("audio")) if (!audio.offsetParent) audio.pause();
});

function showUpdate(page) {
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
  if (text) showUpdate(new DOMParser().parseFromString(text, "text/html"));
  refreshSoon();
}

function refreshSoon() {
  if ("live" in document.body.dataset) setTimeout(refresh, 2000);
}
refreshSoon();
`;var bn=new Map([["className","class"],["htmlFor","for"],["crossOrigin","crossorigin"],["httpEquiv","http-equiv"],["itemProp","itemprop"],["fetchPriority","fetchpriority"],["noModule","nomodule"],["formAction","formaction"]]),fe=e=>bn.get(e)||e,kn=/[\s"'<>/=`\\\x00-\x1f\x7f-\x9f]/,pe=new Set,ut=1024,wn=/^[!?]|[\s"'<>/=`\\\x00-\x1f\x7f-\x9f]/,ft=new Set,vn=256,V=(e,t,r)=>{e.size>=t&&e.clear(),e.add(r)},gt=e=>ft.has(e)?!0:typeof e!="string"?!1:e.length===0?!0:wn.test(e)?!1:(V(ft,vn,e),!0),me=e=>{if(pe.has(e))return!0;let t=e.length;if(t===0)return!1;for(let r=0;r<t;r++){let i=e.charCodeAt(r);if(!(i>=97&&i<=122||i>=65&&i<=90||i>=48&&i<=57||i===45||i===95||i===46||i===58))return kn.test(e)?!1:(V(pe,ut,e),!0)}return V(pe,ut,e),!0},Sn=/[\s"'():;\\/\[\]{}\x00-\x1f\x7f-\x9f]/,ue=new Set,mt=1024,Cn=e=>{if(ue.has(e))return!0;let t=e.length;if(t===0)return!1;for(let r=0;r<t;r++){let i=e.charCodeAt(r);if(!(i>=97&&i<=122||i>=65&&i<=90||i>=48&&i<=57||i===45||i===95))return Sn.test(e)?!1:(V(ue,mt,e),!0)}return V(ue,mt,e),!0},Tn=/[;"'\\/\[\](){}]/,Rn=e=>{if(!Tn.test(e))return!1;let t=0,r=[];for(let i=0,s=e.length;i<s;i++){let o=e.charCodeAt(i);if(o===92){if(i===s-1)return!0;i++}else if(t!==0){if(o===10||o===12||o===13)return!0;o===t&&(t=0)}else if(o===47&&e.charCodeAt(i+1)===42){let a=e.indexOf("*/",i+2);if(a===-1)return!0;i=a+1}else if(o===34||o===39)t=o;else if(o===40)r.push(41);else if(o===91)r.push(93);else{if(o===123||o===125)return!0;if(o===41||o===93){if(r[r.length-1]!==o)return!0;r.pop()}else if(o===59&&r.length===0)return!0}}return t!==0||r.length!==0},ht=(e,t)=>{for(let[r,i]of Object.entries(e)){let s=r[0]==="-"||!/[A-Z]/.test(r)?r:r.replace(/[A-Z]/g,a=>`-${a.toLowerCase()}`);if(!Cn(s))continue;if(i==null){t(s,null);continue}let o;if(typeof i=="number")o=s.match(/^(?:a|border-im|column(?:-c|s)|flex(?:$|-[^b])|grid-(?!.*gap)(?:ar|[^a])|font-w|li|or|sca|st|ta|wido|z)|ty$/)?`${i}`:`${i}px`;else if(typeof i=="string"){if(Rn(i))continue;o=i}else continue;t(s,o)}};var ge=e=>(e[pt]=!0,e);var yt=e=>({value:t,children:r})=>{if(!r)return;let i={children:[{tag:ge(()=>{e.push(t)}),props:{}}]};Array.isArray(r)?i.children.push(...r.flat()):i.children.push(r),i.children.push({tag:ge(()=>{e.pop()}),props:{}});let s={tag:"",props:i,type:""};return s[dt]=o=>{throw e.pop(),o},s};var $=[],xt=!1,he,ye,xe=0,be=!1,we=()=>{if(xt)return he;xt=!0;let e=globalThis,t;for(let r of[()=>e.process?.getBuiltinModule?.("node:async_hooks")?.AsyncLocalStorage,()=>e.process?.mainModule?.require?.("node:async_hooks")?.AsyncLocalStorage]){try{t=r()}catch{}if(t)break}return t&&(he=new t),he},B=()=>we()?.getStore()||ye,bt=()=>{xe>0&&!be&&(be=!0,console.warn("hono/jsx: AsyncLocalStorage is unavailable in this runtime, so useContext() after an await in an async component falls back to the context default value during server-side rendering. To get provided values across await boundaries, use a runtime with AsyncLocalStorage (Node.js >= 20.16, Deno, Bun, or Cloudflare Workers with the nodejs_compat flag)."))},ke=(e,t)=>{if(!e)return bt(),t.values;let r=e.get(t);return r||(r=[t.values[0]],e.set(t,r)),r},kt=(e,t)=>{if(!e)return bt(),t.values.at(-1);let r=e.get(t);return r?.length?r.at(-1):t.values[0]},En=e=>(e?$.filter(t=>e.has(t)):$).map(t=>[t,kt(e,t)]),An=(e,t,r)=>D(()=>{let i=B(),s=r.map(([a,l])=>{let c=ke(i,a);return c.push(l),c}),o=()=>{s.forEach(a=>{a.pop()})};try{let a=e();return a instanceof Promise?a.finally(o):(o(),a)}catch(a){throw o(),a}},t),D=(e,t)=>{if(B())return e();let r=t??new WeakMap,i=we();if(i)return i.run(r,e);ye=r;let s;try{s=e()}finally{ye=void 0}return!be&&s instanceof Promise&&(xe++,s=s.finally(()=>{xe--})),s},wt=()=>{let e=B(),t=En(e);return r=>An(r,e,t)},vt=e=>{let t=[e],r=(i=>{let s=()=>typeof i.children=="string"?q([i.children]):St(i.children)?Ct(i.children):i.children?(Array.isArray(i.children)?new ve("",{},i.children):i.children).toString():g(""),o=B(),a=o&&we();if(o&&a){let d=new WeakMap;for(let f of $){let m=o.get(f);m&&d.set(f,[...m])}ke(d,r).push(i.value);let u=a.run(d,s);return u instanceof Promise?u.then(f=>g(f,f.callbacks)):g(u)}let l=ke(o,r);l.push(i.value);let c;try{c=s()}catch(d){throw l.pop(),d}return c instanceof Promise?c.finally(()=>l.pop()).then(d=>g(d,d.callbacks)):(l.pop(),g(c))});return r.values=t,r.Provider=r,r[Y]=yt(t),$.push(r),r},L=e=>kt(B(),e);var Se={title:[],script:["src"],style:["data-href"],link:["href"],meta:["name","httpEquiv","charset","itemProp"]},Ce={},Tt="data-precedence",Rt=e=>e.rel==="stylesheet"&&"precedence"in e,Et=(e,t)=>e==="link"?t:Se[e].length>0;var At=Object.defineProperty,$t=(e,t)=>{let r={};for(var i in e)At(r,i,{get:e[i],enumerable:!0});return t||At(r,Symbol.toStringTag,{value:"Module"}),r};var F=e=>Array.isArray(e)?e:[e];var Q=$t({button:()=>Mn,form:()=>_n,input:()=>Ln,link:()=>On,meta:()=>Nn,script:()=>Pn,style:()=>In,title:()=>$n}),Pt=new WeakMap,It=(e,t,r,i)=>({buffer:s,context:o})=>{if(!s)return;let a=Pt.get(o)||{};Pt.set(o,a);let l=a[e]||=[],c=!1,d=Se[e],u=Et(e,i!==void 0);if(u){e:for(let[,f]of l)if(!(e==="link"&&!(f.rel==="stylesheet"&&f["data-precedence"]!==void 0))){for(let m of d)if((f?.[m]??null)===r?.[m]){c=!0;break e}}}if(c?s[0]=s[0].replaceAll(t,""):u||e==="link"?l.push([t,r,i]):l.unshift([t,r,i]),s[0].indexOf("</head>")!==-1){let f;if(e==="link"||i!==void 0){let m=[];f=l.map(([b,,C],Le)=>{if(C===void 0)return[b,Number.MAX_SAFE_INTEGER,Le];let ie=m.indexOf(C);return ie===-1&&(m.push(C),ie=m.length-1),[b,ie,Le]}).sort((b,C)=>b[1]-C[1]||b[2]-C[2]).map(([b])=>b)}else f=l.map(([m])=>m);f.forEach(m=>{s[0]=s[0].replaceAll(m,"")}),s[0]=s[0].replace(/(?=<\/head>)/,()=>f.join(""))}},H=(e,t,r)=>q([new k(e,r,F(t??[]))]),z=(e,t,r,i)=>{if("itemProp"in r)return H(e,t,r);let{precedence:s,blocking:o,...a}=r;s=i?s??"":void 0,i&&(a[Tt]=s);let l=new k(e,a,F(t||[])).toString();return l instanceof Promise?l.then(c=>g(c,[...c.callbacks||[],It(e,c,a,s)])):g(l,[It(e,l,a,s)])},$n=({children:e,...t})=>{let r=ee();if(r){let i=L(r);if(i==="svg"||i==="head")return new k("title",t,F(e??[]))}return z("title",e,t,!1)},Pn=({children:e,...t})=>{let r=ee();return["src","async"].some(i=>!t[i])||r&&L(r)==="head"?H("script",e,t):z("script",e,t,!1)},In=({children:e,...t})=>["href","precedence"].every(r=>r in t)?(t["data-href"]=t.href,delete t.href,z("style",e,t,!0)):H("style",e,t),On=({children:e,...t})=>["onLoad","onError"].some(r=>r in t)||t.rel==="stylesheet"&&(!("precedence"in t)||"disabled"in t)?H("link",e,t):z("link",e,t,Rt(t)),Nn=({children:e,...t})=>{let r=ee();return r&&L(r)==="head"?H("meta",e,t):z("meta",e,t,!1)},Ot=(e,{children:t,...r})=>new k(e,r,F(t??[])),_n=e=>(typeof e.action=="function"&&(e.action=_ in e.action?e.action[_]:void 0),Ot("form",e)),Nt=(e,t)=>(typeof t.formAction=="function"&&(t.formAction=_ in t.formAction?t.formAction[_]:void 0),Ot(e,t)),Ln=e=>Nt("input",e),Mn=e=>Nt("button",e);var Bt=e=>Z.r?Z.r(()=>e.value):e.value,j,ee=()=>j,Vn=e=>/[A-Z]/.test(e)&&e.match(/^(?:al|basel|clip(?:Path|Rule)$|co|do|fill|fl|fo|gl|let|lig|i|marker[EMS]|o|pai|pointe|sh|st[or]|text[^L]|tr|u|ve|w)/)?e.replace(/([A-Z])/g,"-$1").toLowerCase():e,Bn=["area","base","br","col","embed","hr","img","input","keygen","link","meta","param","source","track","wbr"],Dn=new Set(["allowfullscreen","async","autofocus","autoplay","checked","controls","default","defer","disabled","download","formnovalidate","hidden","inert","ismap","itemscope","loop","multiple","muted","nomodule","novalidate","open","playsinline","readonly","required","reversed","selected","shadowrootclonable","shadowrootdelegatesfocus","shadowrootserializable"]),_t=(e,t)=>e.then(r=>{if(typeof r!="string"&&!Array.isArray(r)&&!(r instanceof k)&&!r?.[A])return r;let i=Array.isArray(r)?r:[r],s=()=>{let o=[""];return P(i,o),o.length===1?g(o[0],o.callbacks):N(o,o.callbacks)};return t?t(s):D(s)}),Dt=e=>(e[ce]=!0,e),Lt=e=>e instanceof String&&e.isEscaped&&!(ce in e),Mt=e=>{let t=e.toString();return t instanceof Promise?t.then(String):String(t)},qt=(e,t,r,i,s)=>{if(!(r==="ref"||i===null||i===void 0)){if(typeof i=="boolean"&&Dn.has(r)){i&&(e[0]+=`${t}${r}=""`);return}if(typeof i=="function"){if(!r.startsWith("on"))throw new Error(`Invalid prop '${r}' of type 'function' supplied to ${s?`'${s}'`:"a JSX element"}.`);return}if(e[0]+=`${t}${r}="`,r==="style"&&typeof i=="object"){let o="";ht(i,(a,l)=>{l!=null&&(o+=`${o?";":""}${a}:${l}`)}),T(o,e)}else if(typeof i=="string")T(i,e);else if(typeof i=="number"||Lt(i))e[0]+=`${i}`;else{let o=i instanceof Promise?i.then(a=>typeof a=="object"&&a!==null&&!Lt(a)?Mt(a):a):Mt(i);if(o instanceof Promise){e.unshift('"',o);return}T(o,e)}e[0]+='"'}},P=(e,t)=>{for(let r=0,i=e.length;r<i;r++){let s=e[r];if(typeof s=="string")T(s,t);else{if(typeof s=="boolean"||s===null||s===void 0)continue;if(s instanceof k)s.toStringToBuffer(t);else if(typeof s=="number")t[0]+=s;else if(s.isEscaped){t[0]+=s;let o=s.callbacks;o&&(t.callbacks||=[],t.callbacks.push(...o))}else s instanceof Promise?t.unshift("",s):Array.isArray(s)?P(s,t):s[A]&&P([Bt(s)],t)}}},q=e=>D(()=>{let t=[""];return P(e,t),t.length===1?g(t[0],t.callbacks):N(t,t.callbacks)}),St=e=>typeof e=="object"&&e!==null&&!Array.isArray(e)&&!(e instanceof k)&&!(e instanceof Promise)&&!e.isEscaped&&typeof e.toString=="function",Ct=e=>{let t=e.toString(),r=i=>q([String(i)]);return t instanceof Promise?t.then(r):r(t)},k=class{tag;props;key;children;isEscaped=!0;constructor(e,t,r){if(typeof e!="function"&&!gt(e))throw new Error(`Invalid JSX tag name: ${e}`);this.tag=e,this.props=t,this.children=r}get type(){return this.tag}get ref(){return this.props.ref||null}toString(){return D(()=>{let t=[""];return this.toStringToBuffer(t),t.length===1?"callbacks"in t?ae(g(t[0],t.callbacks)).toString():t[0]:N(t,t.callbacks).then(Dt)})}toStringToBuffer(e){let t=this.tag,r=this.props,{children:i}=this;e[0]+=`<${t}`;let s=t==="svg"||j&&L(j)==="svg"?o=>Vn(fe(o)):o=>fe(o);for(let[o,a]of Object.entries(r))if(o=s(o),!!me(o)&&(typeof a=="object"&&a!==null&&a[A]&&(a=Bt(a)),o!=="children"))if(o==="dangerouslySetInnerHTML"&&typeof a=="object"&&a!==null&&"__html"in a){if(i.length>0)throw new Error("Can only set one of `children` or `props.dangerouslySetInnerHTML`.");i=[g(a.__html)]}else qt(e," ",o,a,t);if(Bn.includes(t)&&i.length===0){e[0]+="/>";return}e[0]+=">",P(i,e),e[0]+=`</${t}>`}},Te=class extends k{toStringToBuffer(e){let{children:t}=this,r={...this.props};t.length&&(r.children=t.length===1?t[0]:t);let i=Z.r,s=i?i(()=>this.tag.call(null,r)):this.tag.call(null,r);typeof s=="boolean"||s==null||(s instanceof Promise?$.length===0?e.unshift("",_t(s)):e.unshift("",_t(s,wt())):s instanceof k?s.toStringToBuffer(e):Array.isArray(s)||s[A]?P([s],e):typeof s=="number"||s.isEscaped?(e[0]+=s,s.callbacks&&(e.callbacks||=[],e.callbacks.push(...s.callbacks))):T(s,e))}},ve=class extends k{toStringToBuffer(e){P(this.children,e)}};var Vt=!1,te=(e,t,r)=>{if(!Vt){for(let i in Ce)Q[i][Y]=Ce[i];Vt=!0}return typeof e=="function"?new Te(e,t,r):Q[e]?new Te(Q[e],t,r):e==="svg"||e==="head"?(j||=vt(""),new k(e,t,[new Te(j,{value:e},r)])):new k(e,t,r)};var h=({children:e})=>new ve("",{children:e},Array.isArray(e)?e:e?[e]:[]);function n(e,t,r){let i;if(!t||!("children"in t))i=te(e,t,[]);else{let s=t.children;i=Array.isArray(s)?te(e,t,s):te(e,t,[s])}return i.key=r,i}var K={passed:"\u2713",failed:"\u2715",flaky:"~",errored:"!",skipped:"\u2013",running:"\u2026"};function v({tone:e,children:t}){return n("span",{class:`badge ${e}`,children:t})}function I({tone:e}){return n("span",{class:`glyph ${e}`,role:"img","aria-label":e,children:K[e]})}function w({of:e}){return n("ul",{class:"facts",children:e.map(t=>t&&n("li",{children:p(t)}))})}function R({of:e}){return n(h,{children:e.map(t=>t&&n("p",{class:"note text",children:y(t)}))})}function M({startedAt:e}){return`${Fe(e)} UTC`}function G({branch:e,commit:t,dirty:r}){return p([e,t,r&&"(uncommitted changes)"].filter(Boolean).join(" "))}function S(e,t){return`${(t>0?100*e/t:0).toFixed(2)}%`}function Re(e,t){return`s-${e}-t-${t}`}var Ee={run:()=>"#run",trial:(e,t,r)=>`#${Re(t,r)}`};var Ae={regressed:{label:"Regressed",tone:"failed"},failed:{label:"Failed",tone:"failed"},errored:{label:"Errored",tone:"errored"},flaky:{label:"Flaky",tone:"flaky"},known_failure:{label:"Known failure",tone:"flaky"},non_blocking:{label:"Not blocking",tone:"flaky"},fixed:{label:"Fixed",tone:"passed"},passed:{label:"Passed",tone:"passed"},waiting:{label:"Waiting",tone:"running"},skipped:{label:"Skipped",tone:"skipped"}},qn=300;function $e({byCategory:e}){return Object.entries(Ae).flatMap(([t,r])=>{let i=e[t];return i?[{category:t,...r,scenarios:i}]:[]})}function Ht({view:e,links:t}){let r=$e(e),i=e.scenarios.some(({baselineScore:o})=>o!==void 0),s=[...new Set(e.scenarios.flatMap(o=>o.tags.map(p)))].sort();return n("section",{"aria-label":"Scenarios",children:[n("div",{class:e.inProgress?"filters scripted":"filters",children:[n("fieldset",{id:"kinds",class:"chips","aria-label":"Status",children:[n(Ft,{kind:"all",label:"All",count:e.scenarios.length}),r.map(({category:o,label:a,scenarios:l})=>n(Ft,{kind:o,label:a,count:l.length}))]}),n("select",{id:"tag",class:"scripted","aria-label":"Tag",hidden:s.length===0,children:[n("option",{value:"",children:"All tags"}),s.map(o=>n("option",{value:o,children:o}))]}),n("input",{id:"search",class:"scripted",type:"search","aria-label":"Search scenarios",placeholder:"Search (press /)"})]}),n("div",{class:"panel flush",children:[n("table",{id:"scenarios",class:"list",children:[n("thead",{children:n("tr",{children:[n("th",{class:"status",children:"Status"}),n("th",{children:"Scenario"}),i&&n("th",{class:"number",children:"Baseline"}),n("th",{class:"number",children:i?"This run":"Passed"})]})}),r.map(o=>n("tbody",{"data-kind":o.category,children:o.scenarios.map(a=>n("tr",{"data-tags":JSON.stringify(a.tags.map(p)),children:[n("td",{children:n(v,{tone:o.tone,children:o.label})}),n(Fn,{scenario:a,link:t.trial(e.runId,a.index,a.firstFault?.trial??0)}),i&&n("td",{class:"number quiet",children:a.baselineScore??"\u2013"}),n("td",{class:"number",children:a.score??"\u2013"})]}))}))]}),n("p",{id:"shown",class:"quiet",role:"status"})]})]})}function Ft({kind:e,label:t,count:r}){return n("label",{children:[n("input",{type:"radio",name:"kind",id:`kind-${e}`,value:e,checked:e==="all"}),t," ",n("b",{children:r})]})}function Fn({scenario:e,link:t}){let r=Hn(e),i=p(e.name);return n("td",{children:[e.wasPlayed?n("a",{class:"name",href:t,children:i}):n("span",{class:"name",children:i})," ",e.tags.map(s=>n("span",{class:"tag",children:`${p(s)} `})),!!e.answers?.changedCount&&n("span",{class:"tag changed",children:"answers changed "}),r&&n("p",{children:`${U(p(r),qn)} `}),n("p",{class:"quiet",children:p([`${e.file}:${e.line}`,e.description].filter(Boolean).join(" \xB7 "))})]})}function Hn({category:e,skipReason:t,firstFault:r,explanation:i}){if(e==="skipped")return t;if(!(e==="passed"||e==="waiting"))return r?.headline??i}var zn=`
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
`,jn=`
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
${Object.keys(Ae).map(e=>`#run:has(#kind-${e}:checked) tbody:not([data-kind=${e}])`).join(`,
`)} { display: none }
.offline .trial:not(:target, :has(:target)), .offline main:has(.trial:target, .check:target) #run { display: none }
#run, .trial { scroll-margin-top: 100px }
`,Kn=`
.back { display: inline-block; margin-bottom: 10px }
.columns { display: grid; grid-template-columns: minmax(0, 1fr) 340px; column-gap: 16px }
.outcome, .pager { display: flex; flex-wrap: wrap; gap: 4px; align-items: center }
.outcome { gap: 6px 12px }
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
`,Gn=`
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
`,Un=`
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
`,Pe=zn+jn+Kn+Gn+Un;var zt=e=>`'sha256-${btoa(String.fromCharCode(...at(ot(e))))}'`,jt=["default-src 'none'",`style-src ${zt(Pe)}`,`script-src ${zt(de)}`,"img-src data:","connect-src 'self'","base-uri 'none'","form-action 'none'"].join("; "),Wn=`${jt}; media-src 'self'; frame-ancestors 'none'`,Jn=`${jt}; media-src data:`,Kt="M4 1h12a3 3 0 0 1 3 3v8a3 3 0 0 1-3 3H9l-5 4v-4a3 3 0 0 1-3-3V4a3 3 0 0 1 3-3zm1 4v2h10V5zm0 4v2h6V9z",Xn=`data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><path fill="#5b54e0" fill-rule="evenodd" d="${Kt}"/></svg>`)}`;function O({title:e,offline:t,live:r,history:i},s){return`<!doctype html>${n("html",{lang:"en",children:[n("head",{children:[n("meta",{charset:"utf-8"}),t&&n("meta",{"http-equiv":"Content-Security-Policy",content:Jn}),n("meta",{name:"viewport",content:"width=device-width, initial-scale=1"}),n("meta",{name:"referrer",content:"no-referrer"}),n("meta",{name:"robots",content:"noindex"}),n("title",{children:`${p(e)} \xB7 Tableread`}),n("link",{rel:"icon",href:Xn}),n("style",{children:g(Pe)}),r&&n("noscript",{children:n("meta",{"http-equiv":"refresh",content:"10"})})]}),n("body",{class:t?"offline":void 0,"data-live":r?"":void 0,children:[n("header",{class:"top",children:[n("span",{class:"brand",children:[n("svg",{viewBox:"0 0 20 20","aria-hidden":"true",children:n("path",{"fill-rule":"evenodd",d:Kt})}),"Tableread"]}),i&&n("a",{href:i,children:"History"})]}),n("main",{children:s}),n("script",{children:g(de)})]})]})}`}function Gt({view:{runs:e,series:t},links:r,suites:i,suite:s}){return n(h,{children:[n("div",{class:"filters",children:[n("h1",{children:["History of ",p(s)]}),r.history&&i.length>1&&n("nav",{class:"chips","aria-label":"Suites",children:i.map(o=>n("a",{href:r.history?.(o),"aria-current":o===s?"page":void 0,children:p(o)}))})]}),t.map((o,a)=>n(h,{children:[t.length>1&&n("h2",{children:p(o.name)}),(a===0||o.runs.length>1)&&n(Yn,{runs:o.runs}),n(Qn,{series:o,links:r})]})),e.length>0?n(tr,{runs:e,links:r}):n("p",{class:"panel",children:["No runs yet. Start one with ",n("code",{children:"tableread run"}),"."]})]})}function Yn({runs:e}){let t=r=>e.map(i=>({label:M(i),value:i[r]}));return n("div",{class:"plots",children:[n(Ie,{title:"Trials passed",points:t("passRate"),show:qe,top:1}),n(Ie,{title:"Cost of a run",points:t("costUsd"),show:Zn}),n(Ie,{title:"Latency of a turn, over all trials",points:t("latencyMs"),show:x})]})}var Zn=e=>`$${Number(e.toPrecision(3))}`;function Ie({title:e,points:t,show:r,top:i}){let s=t.flatMap(({value:c})=>c??[]),o=s.at(-1),a=i??Math.max(0,...s),l=t.map(({label:c,value:d},u)=>d===void 0?void 0:{x:t.length>1?S(u,t.length-1):"50%",y:a>0?S(a-d,a):"100%",label:`${c}: ${r(d)}`});return n("figure",{class:"panel plot",children:[n("figcaption",{children:[e," ",n("b",{children:o===void 0?"\u2013":r(o)})]}),o===void 0?n("p",{class:"quiet",children:"None of these runs measured it."}):n("svg",{role:"img","aria-label":`${e}, oldest run first: ${s.map(r).join(", ")}`,children:[n("line",{class:"axis",x2:"100%"}),n("line",{class:"axis",x2:"100%",y1:"100%",y2:"100%"}),n("text",{y:"-7",children:r(a)}),n("text",{y:"100%",dy:"15",children:"0"}),l.map((c,d)=>{let u=l[d-1];return c&&u&&n("line",{x1:u.x,y1:u.y,x2:c.x,y2:c.y})}),l.map(c=>c&&n("circle",{cx:c.x,cy:c.y,r:"3.5",children:n("title",{children:c.label})}))]})]})}function Qn({series:{runs:e,scenarios:t},links:r}){return n("section",{class:"panel",children:[n("h2",{children:"Scenarios by run"}),n(w,{of:["least steady first","newest run on the right","\u2713 passed","\u2715 failed","~ flaky","! errored","\u2013 skipped"]}),n("div",{class:"scroll",children:n("table",{class:"grid",children:[n("thead",{children:n("tr",{children:[n("th",{children:"Scenario"}),e.map((i,s)=>n("th",{children:n("a",{href:r.run(i.runId),title:`${M(i)} ${G(i)}`,children:s+1})})),n("td",{})]})}),n("tbody",{children:t.map(i=>n("tr",{children:[n("th",{scope:"row",children:p(i.name)}),i.cells.map(er),n("td",{class:"flips",children:i.flips>0&&W(i.flips,"flip")})]}))})]})})]})}function er(e){if(!e)return n("td",{});let{status:t,passed_trials:r,failed_trials:i,blocking:s}=e,o=i>0?`${r}/${r+i} passed${s?", blocking":""}`:void 0;return n("td",{class:t,title:o,children:K[t]})}function tr({runs:e,links:t}){return n("section",{class:"panel flush",children:n("table",{class:"list",children:[n("thead",{children:n("tr",{children:[n("th",{class:"status",children:"Verdict"}),n("th",{children:"Run"}),n("th",{class:"number",children:"Time"})]})}),n("tbody",{children:e.map(r=>{let i=r.inProgress?"running":r.verdict;return n("tr",{children:[n("td",{children:n(v,{tone:i,children:i})}),n("td",{children:[n("a",{class:"name",href:t.run(r.runId),children:r.headline}),n(w,{of:[M(r),G(r),r.agent,r.version,...r.inProgress?[]:r.tallies]})]}),n("td",{class:"number",children:X(r.seconds)})]})})})]})})}function Oe({view:e,links:t,progress:r}){return n("div",{id:"run",children:[n("section",{id:"summary",class:"panel summary",children:[n("div",{class:"heading",children:[n(I,{tone:e.inProgress?"running":e.verdict}),n("div",{children:[n("h1",{children:e.inProgress?nr(e,r):e.headline}),n(w,{of:[`suite ${e.suite}`,`agent ${e.agent}${e.version===null?"":` (${e.version})`}`,G(e),ze(e,p)]})]})]}),e.inProgress?n("progress",{"aria-label":"Trials finished",value:r?.finished,max:r?.total}):n(rr,{view:e}),n(w,{of:[M(e),X(e.seconds),...e.usage,e.answers?.tally,`run ${e.runId}`]}),n(R,{of:[e.interrupted&&`The run was interrupted.${e.resumeCommand?` Resume it with: ${e.resumeCommand}`:""}`,e.stop?.message,e.usageChange&&`${e.usageChange}. These are means over the scenarios that both sides have.`,e.missingBaseline,...e.notes]})]}),n(Ht,{view:e,links:t})]})}function nr({status:e},t){return e==="queued"?"Waiting to start":t?`Running: ${t.finished} of ${t.total} trials finished`:"Running"}function rr({view:e}){let t=e.scenarios.length,r=0;return n("svg",{class:"shares","aria-hidden":"true",children:$e(e).map(({tone:i,scenarios:s})=>{let o=S(r,t);return r+=s.length,n("rect",{class:i,x:o,width:S(s.length,t),height:"100%"})})})}var Ut=["failed","errored","passed","skipped"],ir=120;function Wt(e,{index:t}){return`${e}-c-${t}`}function Jt({check:e,trialId:t}){let{status:r,assertion:i,message:s,expected:o,actual:a,score:l,evidence:c=[]}=e,d=r==="failed"||r==="errored",u=d?{expected:o,actual:a,score:l}:{reason:s,score:l};return n("div",{id:Wt(t,e),class:`check ${r}`,children:[n(I,{tone:r}),n("div",{children:[n("p",{class:"text",children:d?n("b",{children:y(s??`${i} ${r}`)}):p(e.label)}),n("dl",{children:[Object.entries(u).map(([f,m])=>m!==void 0&&n(h,{children:[n("dt",{children:f}),n("dd",{class:"text",children:y(String(m))})]})),c.map(({turn:f,quote:m})=>n(h,{children:[n("dt",{children:["turn ",f]}),n("dd",{children:n("q",{class:"text",children:y(m)})})]}))]}),n("p",{class:"quiet",children:p(`${i} \xB7 ${e.file}:${e.line}`)})]})]})}function Xt({checks:e,trialId:t}){if(e.length===0)return null;let r=e.toSorted((s,o)=>Ut.indexOf(s.status)-Ut.indexOf(o.status)),i=e.filter(({status:s})=>s==="passed").length;return n("section",{class:"panel",children:[n("h2",{children:["Checks ",n("span",{class:"quiet",children:`${i} of ${e.length} passed`})]}),n("ul",{class:"checks",children:r.map(s=>n("li",{children:[n(I,{tone:s.status}),n("a",{href:`#${Wt(t,s)}`,children:[U(p(s.label),ir),n("p",{class:"quiet",children:p(s.assertion)})]})]}))})]})}var sr=/^https?:\/\/[^\s\p{C}]+$/iu,or=100;function ne({of:e,quotes:t}){if(typeof e=="string"){let i=n(E,{text:e,quotes:t});return sr.test(e)?n("a",{href:e,rel:"noopener noreferrer nofollow",children:i}):i}let r=JSON.stringify(e);return n("code",{children:n(E,{text:r.length>or?JSON.stringify(e,null,2):r,quotes:t})})}function E({text:e,quotes:t}){return n("span",{class:"text",children:ar(e,t).map(({words:r,marked:i})=>i?n("mark",{children:y(r)}):y(r))})}var Ne=e=>lt(e).replaceAll(" ","");function ar(e,t){let r=t.map(d=>Ne(d).replace(/^"(.+)"$/,"$1")).filter(d=>d!==""&&Ne(e).includes(d));if(r.length===0)return[{words:e,marked:!1}];let i=e.match(new RegExp("\\P{M}\\p{M}*|\\p{M}+","gu"))??[],s=i.map(Ne),o=s.flatMap((d,u)=>new Array(d.length).fill(u)),a=s.join(""),l=i.map(()=>!1);for(let d of r){let u=a.indexOf(d);u>=0&&l.fill(!0,o[u],(o[u+d.length-1]??0)+1)}let c=[];for(let[d,u]of i.entries()){let f=c.at(-1);f&&f.marked===l[d]?f.words+=u:c.push({words:u,marked:l[d]===!0})}return c}function Yt({entry:e,quotes:t}){let{text:r,simulated:i,meant:s,silence_seconds:o,dtmf:a,interrupts_after_ms:l,input:c,attachments:d=[]}=e,u=r.trim()===""&&!a&&c===void 0&&d.length===0;return n("div",{class:"message caller",children:[n("span",{class:"who",children:i?"Caller (simulated)":"Caller"}),l!==void 0&&n("i",{class:"remark",children:`cuts in after ${x(l)}`}),n("div",{class:"bubble",children:[u?n("i",{children:o?`silence for ${o} s`:"silence"}):n(E,{text:r,quotes:t}),a&&n("div",{children:[n("i",{children:"presses"})," ",n("kbd",{children:p(a)})]}),c!==void 0&&n(ne,{of:c,quotes:t})]}),s!==void 0&&n("span",{class:"remark",children:[n("i",{children:"meant:"})," ",n(E,{text:s,quotes:t})]}),n(tn,{kind:"Attachments",of:d.map(f=>`Attached: ${f}`),quotes:t})]})}function Zt({entry:e,quotes:t}){let{text:r,interrupted:i,buttons:s=[],cards:o=[],sources:a=[]}=e;return n("div",{class:"message agent",children:[n("span",{class:"who",children:"Agent"}),n("div",{class:"bubble",children:r.trim()===""?n("i",{children:"no words"}):n(E,{text:r,quotes:t})}),i&&n("i",{class:"remark",children:"cut off here by the caller"}),o.map(({title:l,...c})=>n("div",{class:"card",children:[n("b",{children:n(E,{text:l??"Card",quotes:t})}),n(re,{of:c,quotes:t})]})),n(tn,{kind:"Buttons",of:s.map(({label:l})=>l),quotes:t}),a.length>0&&n("span",{class:"who",children:"Sources"}),a.length>0&&n("ol",{class:"sources","aria-label":"Sources",children:a.map(l=>n("li",{children:Ve(l)?n(re,{of:l,quotes:t}):n(ne,{of:l,quotes:t})}))})]})}var lr={mocked:"running",live:"flaky",blocked:"failed",invalid:"failed",signal:"skipped",reported:"skipped"},cr=600;function Qt({entry:e,quotes:t}){let{name:r,origin:i,mock:s,result:o,error:a}=e,l={arguments:e.arguments,result:o,error:a};return n("details",{class:"tool",open:t.length>0||JSON.stringify(l).length<=cr,children:[n("summary",{children:[n("code",{children:p(r)}),n(v,{tone:lr[i],children:s?`${i}: ${p(s)}`:i}),a!==void 0&&n(v,{tone:"failed",children:"failed"})]}),n(re,{of:l,quotes:t})]})}function en({entry:e,quotes:t}){let{role:r,turn:i,...s}=e;return n("div",{class:"state",children:n(re,{of:s,quotes:t})})}function tn({kind:e,of:t,quotes:r}){return t.length===0?null:n("ul",{class:"labels","aria-label":e,children:t.map(i=>n("li",{children:n(E,{text:i,quotes:r})}))})}function re({of:e,quotes:t}){let r=Object.entries(e).filter(([,i])=>i!==void 0);return n("dl",{children:r.map(([i,s])=>n(h,{children:[n("dt",{children:p(i)}),n("dd",{children:n(ne,{of:s,quotes:t})})]}))})}function nn({view:e,trialId:t,audio:r}){let i=Map.groupBy(e.checks,({shownAtTurn:o})=>o??"end"),s=o=>i.get(o)?.map(a=>n(Jt,{check:a,trialId:t}));return n("section",{class:"panel chat",children:[n("h2",{children:["Conversation ",n(v,{tone:"skipped",children:e.medium})]}),n(mr,{recording:e.recording,source:r}),e.turns.length===0&&n("p",{class:"quiet",children:"Nothing was said."}),e.turns.map(({turn:o,entries:a,measures:l,quotes:c})=>n("div",{class:"turn","data-turn":o,children:[n(w,{of:[o===0?"Greeting":`Turn ${o}`,...l]}),a.map(d=>n(dr,{entry:d,quotes:c})),s(o)]})),i.has("end")&&n("div",{class:"turn",children:[n(w,{of:["The whole conversation"]}),s("end")]})]})}function dr({entry:e,quotes:t}){switch(e.role){case"caller":return n(Yt,{entry:e,quotes:t});case"agent":return n(Zt,{entry:e,quotes:t});case"tool":return n(Qt,{entry:e,quotes:t});case"state":return n(en,{entry:e,quotes:t})}}var pr="None of this call was kept: the run had reached its limit on recordings, or could not store it.",ur="The recording stops before the call did: it reached a limit, or the rest could not be stored.",fr=`which holds ${Me.recordedSecondsPerFile/60} minutes of audio, failures first. \`tableread view\` plays it.`;function rn({wavs:e,problem:t},r){let i=e.get(r);return i?{url:`data:audio/wav;base64,${i}`}:{missing:`The recording is left out of this file, ${t?`since fetching failed. ${t}`:fr}`}}function mr({recording:e,source:t}){return e?e.seconds===0?n(R,{of:[pr]}):"missing"in t?n(R,{of:[t.missing]}):n("div",{class:"recording",children:[n("audio",{controls:!0,preload:"metadata",src:t.url,"aria-label":"Recording of the call"}),n(w,{of:[x(e.seconds*1e3),"caller on the left","agent on the right"]}),n(R,{of:[e.truncated&&ur]})]}):null}var sn=.02;function on({trace:e}){if(e.length===0)return null;let t=e.reduce((i,s)=>Math.max(i,s.start_ms+s.duration_ms),1),r=e.some(({tokens:i})=>i);return n("section",{class:"panel",children:[n("h2",{children:"Timeline"}),n("table",{class:"timeline",children:[n("tr",{children:[n("th",{children:"Step"}),n("td",{}),n("th",{class:"number",children:"Time"}),r&&n("th",{class:"number",children:"Tokens"})]}),e.map(i=>n(h,{children:[n("tr",{children:[n("td",{children:gr(i)}),n("td",{class:"bar",children:n("svg",{"aria-hidden":"true",children:n("rect",{class:i.fault?"failed":`step-${i.kind}`,x:S(Math.min(i.start_ms,t*(1-sn)),t),width:S(Math.max(i.duration_ms,t*sn),t),height:"100%",rx:"2"})})}),n("td",{class:"number",children:x(i.duration_ms)}),r&&n("td",{class:"number",children:i.tokens?J(i.tokens):""})]}),i.fault&&n("tr",{children:n("td",{class:"fault",colspan:r?4:3,children:p(i.fault)})})]}))]})]})}function gr({kind:e,turn:t,name:r}){return e==="tool"?`${t} ${p(r??e)}`:e==="agent"||e==="simulator"?`${t} ${e}`:e}function _e({view:e,links:t,audio:r}){let{scenario:i,position:s}=e,o=Re(s.scenario,s.trial);return n("article",{id:o,class:"trial",children:[n("a",{class:"back",href:t.run(e.runId),children:"\u2190 All scenarios"}),n("header",{class:"panel summary",children:[n("div",{class:"heading",children:[n(I,{tone:e.status}),n("div",{children:[n("h1",{children:p(i.name)}),n(w,{of:[`trial ${s.trial+1} of ${s.statuses.length} ${e.status}`,e.ending,x(e.seconds*1e3),...e.usage]})]})]}),i.description&&n("p",{class:"text",children:y(i.description)}),n("div",{class:"outcome",children:[s.statuses.length>1&&n(yr,{view:e,links:t}),n("p",{children:p(i.explanation)})]}),i.statistics&&n("p",{class:"quiet",children:i.statistics}),n(R,{of:e.notes})]}),n("div",{class:"columns",children:[n("div",{children:[n(nn,{view:e,trialId:o,audio:r}),e.baselineChanges&&n(an,{title:"Compared with a passing baseline conversation",changes:e.baselineChanges}),e.answerChanges&&n(an,{title:"Answers changed since the previous run",changes:e.answerChanges})]}),n("aside",{children:[n(Xt,{checks:e.checks,trialId:o}),n(on,{trace:e.trace}),n("section",{class:"panel",children:[n("h2",{children:["Run it again",n("button",{type:"button",class:"scripted","data-copy":"",children:"Copy"})]}),n("pre",{class:"command",children:e.rerun}),n(w,{of:[`conversation ${e.conversationId}`]})]})]})]})]})}var hr=15;function yr({view:{runId:e,position:t},links:r}){let{scenario:i,trial:s,statuses:o}=t,a=[0,o.indexOf("failed"),o.length-1];return n("nav",{class:"pager","aria-label":"Trials",children:o.map((l,c)=>(Math.abs(c-s)<=hr||a.includes(c))&&n("a",{class:l,href:r.trial(e,i,c),"aria-label":`Trial ${c+1}, ${l}`,"aria-current":c===s?"page":void 0,children:`${K[l]} ${c+1}`}))})}function an({title:e,changes:t}){let{rows:r,turnsLeftOut:i}=nt(t);return r.length===0?null:n("section",{class:"panel diff",children:[n("h2",{children:[e,n("span",{class:"quiet",children:[n("del",{children:"before"})," ",n("ins",{children:"now"})]})]}),n("dl",{children:r.map(({turn:s,role:o,parts:a})=>n(h,{children:[n("dt",{children:`${s} ${o}`}),n("dd",{class:"text",children:a.map(xr)})]}))}),i>0&&n("p",{class:"quiet",children:[W(i,"later turn")," left out"]})]})}function xr({kind:e,text:t}){let r=y(t);return e==="same"?r:e==="added"?n("ins",{children:r}):n("del",{children:r})}function js(e,t={wavs:new Map}){let r=et(e),i=e.scenarios.flatMap((s,o)=>{let a=s.trials.map(({status:l})=>l);return s.trials.map((l,c)=>n(_e,{view:le(e,s,l,{scenario:o,trial:c,statuses:a}),links:Ee,audio:rn(t,l.conversation_id)}))});return O({title:`${r.headline} \xB7 ${r.suite}`,offline:!0},n(h,{children:[n(Oe,{view:r,links:Ee}),i]}))}function Ks(e,t,{faults:r,...i}){let s=tt(e,t,r);return O({title:`${s.inProgress?"Running":s.headline} \xB7 ${s.suite}`,live:s.inProgress,history:i.links.history?.(s.suite)},n(Oe,{view:s,...i}))}function Gs(e,t,r,{links:i,...s}){let o=Ge(i.run(e.run_id),Ue(r.conversation_id));return O({title:`${t.name} \xB7 trial ${s.trial+1}`,history:i.history?.(e.suite)},n(_e,{view:le(e,t,r,s),links:i,audio:{url:o}}))}function Us(e,t){let r=n(Gt,{view:ct(e),...t});return O({title:`History \xB7 ${t.suite}`},r)}function Ws(e,t){return O({title:e},n(ln,{title:e,message:t}))}function Js(e){let t="The run has no result",r=e.map(({file:i,line:s,message:o,hint:a})=>[i&&`${i}${s?`:${s}`:""}:`,o,a&&`(${a})`].filter(Boolean).join(" "));return O({title:t,offline:!0},n(ln,{title:t,message:r.join(`
`)}))}function ln({title:e,message:t}){return n("section",{class:"panel problem",children:[n("h1",{children:y(e)}),n("p",{class:"text",children:y(t)})]})}export{Wn as CONTENT_SECURITY_POLICY,Us as renderHistoryPage,Js as renderOfflineDiagnostics,js as renderOfflineReport,Ws as renderProblemPage,Ks as renderRunPage,Gs as renderTrialPage};
