import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a}from"./chunk-RPAUG5ZA.js";import"./chunk-7SUFPW6A.js";export{a as openLineReader};
