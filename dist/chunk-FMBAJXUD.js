import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{createInterface as c}from"node:readline";function p(t){let n=process.stdin.isTTY?process.stderr:void 0,e=c({input:process.stdin,output:n,signal:t,crlfDelay:Number.POSITIVE_INFINITY}),o=e[Symbol.asyncIterator](),r=!0;return e.on("close",()=>r=!1),e.on("SIGINT",()=>process.emit("SIGINT")),{async next(i){n&&r&&(e.setPrompt(i),e.prompt());let{value:s}=await o.next();return s===void 0&&n?.write(`
`),t.aborted?void 0:s},close:()=>e.close()}}export{p as a};
