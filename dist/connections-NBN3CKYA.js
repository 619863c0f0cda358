import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-TJVCPNFM.js";import"./chunk-IZLV5VEF.js";import"./chunk-OK2T5R5H.js";import"./chunk-UVG7IFUP.js";import"./chunk-BXPWVNTJ.js";import"./chunk-PHPPCDTR.js";import"./chunk-W6ON6ZXG.js";import"./chunk-7SUFPW6A.js";export{a as Connections};
