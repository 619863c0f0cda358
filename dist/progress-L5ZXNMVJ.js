import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-KO4Z5OQU.js";import"./chunk-BMGF5QEI.js";import"./chunk-7SUFPW6A.js";export{a as showProgress};
