import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b,c,d,e}from"./chunk-WW2YIAUL.js";import"./chunk-7SUFPW6A.js";export{a as RequestError,d as createAdaptorServer,b as getRequestListener,e as serve,c as upgradeWebSocket};
