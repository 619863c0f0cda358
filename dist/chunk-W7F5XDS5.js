import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{g as t,h as o,k as i}from"./chunk-JMDACYMV.js";function s(r){return t(i(typeof r=="string"?o(r):r))}export{s as a};
