import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-3KLUL6ZS.js";import"./chunk-IZLV5VEF.js";import"./chunk-FYDSEUUW.js";import"./chunk-UVG7IFUP.js";import"./chunk-BXPWVNTJ.js";import"./chunk-HOEABSB6.js";import"./chunk-4MXSQMOD.js";import"./chunk-7SUFPW6A.js";export{a as Connections};
