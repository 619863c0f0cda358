import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{unlinkSync as n}from"node:fs";function c(e){try{n(e)}catch(o){let{code:r}=o;if(r==="EBUSY"||r==="EPERM"&&process.platform==="win32")return!1;if(r!=="ENOENT")throw o}return!0}export{c as a};
