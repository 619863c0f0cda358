import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as e}from"./chunk-3F56LBL3.js";var o="http://client.tableread.invalid";function s(i,r){return{async fetch(t,n){if(!t.startsWith(`${o}/`))return i.fetch(t,n);if(!r)throw new e("this run has no client",!1);return r.fetch(t,n)}}}export{o as a,s as b};
