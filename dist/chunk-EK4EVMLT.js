import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a as t}from"./chunk-ZUQ7EYKE.js";var e=1e3;function c(){let r=new AbortController,n,o=()=>{n??=performance.now(),performance.now()-n>e&&process.exit(t.interrupted),r.abort()};return process.on("SIGINT",o).on("SIGTERM",o),r.signal}export{c as a};
