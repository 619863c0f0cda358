import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as n}from"./chunk-RGDVN23N.js";import{j as r,k as i}from"./chunk-X7KGHZL4.js";function o(t){return r(n(typeof t=="string"?i(t):t))}function g(t){return o(t).slice(0,32)}export{o as a,g as b};
