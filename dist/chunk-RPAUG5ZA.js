import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{createInterface as c}from"node:readline";function a(t){let n=process.stdin.isTTY?process.stderr:void 0,e=c({input:process.stdin,output:n,signal:t,crlfDelay:Number.POSITIVE_INFINITY}),s=e[Symbol.asyncIterator](),r=!0;return e.on("close",()=>r=!1),e.on("SIGINT",()=>process.emit("SIGINT")),{async next(i){n&&r&&(e.setPrompt(i),e.prompt());let{value:o}=await s.next();return o===void 0&&n?.write(`
`),t.aborted?void 0:o},close:()=>e.close()}}export{a};
