import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-4IIXQLVK.js";import"./chunk-AGVOYYHQ.js";import"./chunk-VENXAGXL.js";import"./chunk-7SUFPW6A.js";export{a as RunLocks};
