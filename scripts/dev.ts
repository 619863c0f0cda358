import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { run } from "./toolchain.ts";

const SECRETS_FILE = ".dev.vars";

/** Serves the Worker from local workerd, with secrets that are made up on first use. */
export async function dev(args: string[]) {
  const present = existsSync(SECRETS_FILE) ? parseEnv(readFileSync(SECRETS_FILE, "utf8")) : {};
  for (const name of ["TABLEREAD_API_TOKEN", "TABLEREAD_TRACES_TOKEN", "TABLEREAD_SECRET_KEY"]) {
    if (!present[name]) appendFileSync(SECRETS_FILE, `\n${name}=${randomBytes(32).toString("hex")}\n`, { mode: 0o600 });
  }
  const setToken =
    process.platform === "win32"
      ? `$env:TABLEREAD_API_TOKEN = (Get-Content -Raw ${SECRETS_FILE} | ConvertFrom-StringData).TABLEREAD_API_TOKEN`
      : `export $(grep ^TABLEREAD_API_TOKEN= ${SECRETS_FILE})`;
  console.log(`To use this Worker from another terminal, with the address that is shown below:

  ${setToken}
  npm start -- --api-url http://localhost:8787
`);
  await run("wrangler", ["dev", "--var", "TABLEREAD_ALLOW_PRIVATE_NETWORK:true", ...args]);
}
