import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{once as e}from"node:events";var n=4096;async function s(t,o=0){return await e(t.listen({port:o,host:"127.0.0.1",backlog:n}),"listening"),`http://127.0.0.1:${t.address().port}`}export{s as a};
