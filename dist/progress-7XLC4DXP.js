import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-LGS37DPV.js";import"./chunk-VUFKMAS5.js";import"./chunk-DE4FPB4Y.js";import"./chunk-BMGF5QEI.js";import"./chunk-4CAWFMWN.js";import"./chunk-4MXSQMOD.js";import"./chunk-7SUFPW6A.js";export{a as showProgress};
