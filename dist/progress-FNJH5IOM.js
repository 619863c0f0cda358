import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-4F2QZKDV.js";import"./chunk-NI3ONTMM.js";import"./chunk-7SUFPW6A.js";export{a as showProgress};
