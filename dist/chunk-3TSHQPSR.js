import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{once as t}from"node:events";var n=4096;async function s(e,o=0){return"keepAliveTimeout"in e&&(e.keepAliveTimeout=0),await t(e.listen({port:o,host:"127.0.0.1",backlog:n}),"listening"),`http://127.0.0.1:${e.address().port}`}export{s as a};
