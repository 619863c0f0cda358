import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as i}from"./chunk-RGDVN23N.js";import{j as t,k as o}from"./chunk-X7KGHZL4.js";function s(r){return t(i(typeof r=="string"?o(r):r))}export{s as a};
