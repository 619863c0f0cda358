import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
var e={passed:0,failed:1,errored:2,interrupted:130};export{e as a};
