import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{spawn as i}from"node:child_process";import{setTimeout as a}from"node:timers/promises";var r=2,u=10,c=(e,s)=>Promise.race([s,a(e*1e3,void 0,{ref:!1})]);function x(e,s,n){return process.platform==="win32"?w(e,s,n):p(["/bin/sh","-c",e],s,n)}function T(e,s,n){if(process.platform!=="win32")return p([process.execPath,...e],s,n,"ipc");let o=i(process.execPath,e,{cwd:s,env:n,windowsHide:!0,stdio:["pipe","pipe","pipe","ipc"]});return{child:o,async stop(t){o.kill(),await c(r,t)}}}var m=`
(trap '' TERM; read -r _ <&3; kill -s TERM 0; sleep ${r}; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-`;function p(e,s,n,...o){let t=i("/bin/sh",["-c",m,"sh",...e],{cwd:s,env:n,detached:!0,stdio:["pipe","pipe","pipe","pipe",...o]});return{child:t,async stop(d){for(let l of["SIGTERM","SIGKILL"])f(t,l),await c(r,d)}}}function f({pid:e},s){try{e!==void 0&&process.kill(-e,s)}catch{}}var h=String.raw`
const { spawn, spawnSync } = require("node:child_process");
const exitSoon = (code) => setTimeout(() => process.exit(code), 1000);
process.once("message", ({ command, cwd, env }) => {
  const shell = spawn(command, { cwd, env, shell: true, windowsHide: true });
  for (const name of ["stdout", "stderr"]) shell[name].pipe(process[name]).on("error", () => {});
  shell.on("exit", (code) => code !== 0 && exitSoon(code ?? 1));
  shell.on("close", (code) => process.exit(code ?? 1));
  process.on("disconnect", () => {
    const taskkill = process.env.SystemRoot + "\\System32\\taskkill.exe";
    if (shell.exitCode === null) spawnSync(taskkill, ["/pid", String(shell.pid), "/t", "/f"], { windowsHide: true });
    exitSoon(1);
  });
});`;function w(e,s,n){let o=i(process.execPath,["--input-type=commonjs","--eval",h],{env:{...process.env,NODE_OPTIONS:void 0},detached:!0,stdio:["ignore","pipe","pipe","ipc"]});return o.send({command:e,cwd:s,env:n}),{child:o,async stop(t){o.connected&&o.disconnect(),await c(u,t)}}}export{x as a,T as b};
