import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-Y3DBN7FB.js";import"./chunk-AGVOYYHQ.js";import"./chunk-DPXUWMIN.js";import"./chunk-7SUFPW6A.js";export{a as RunLocks};
