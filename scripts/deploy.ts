// Deploys the Worker, then gives it a TABLEREAD_SECRET_KEY unless it has one. Arguments go to `wrangler deploy`.
import type { SpawnSyncOptions } from "node:child_process";
import { randomBytes } from "node:crypto";
import { parseArgs } from "node:util";
import spawn from "cross-spawn";

const args = process.argv.slice(2);
const WHICH_WORKER = {
  name: { type: "string" },
  env: { type: "string", short: "e" },
  config: { type: "string", short: "c" },
  profile: { type: "string" },
} as const;
const { values } = parseArgs({
  args,
  strict: false,
  options: { ...WHICH_WORKER, help: { type: "boolean", short: "h" } },
});
const worker = Object.keys(WHICH_WORKER).flatMap((option) =>
  option in values ? [`--${option}`, String(values[option])] : [],
);

function wrangler(args: string[], options?: Pick<SpawnSyncOptions, "stdio" | "input">): string {
  const { status, stdout, error } = spawn.sync("wrangler", args, { stdio: "inherit", encoding: "utf8", ...options });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
  return stdout;
}

function secretNames(): string[] {
  const listing = wrangler(["secret", "list", "--format", "json", ...worker], {
    stdio: ["inherit", "pipe", "inherit"],
  });
  // Wrangler may print a notice, such as one about a proxy, before the list.
  return JSON.parse(listing.slice(listing.search(/^\[/m))).map((secret: { name: string }) => secret.name);
}

wrangler(["deploy", ...args]);
if (values["dry-run"] || values.help) process.exit(0);

const secrets = secretNames();
// A new key would make the secrets of unfinished runs unreadable, so an existing one is never replaced.
if (!secrets.includes("TABLEREAD_SECRET_KEY")) {
  const input = randomBytes(32).toString("hex");
  wrangler(["secret", "put", "TABLEREAD_SECRET_KEY", ...worker], { input, stdio: ["pipe", "inherit", "inherit"] });
}
if (!secrets.includes("TABLEREAD_API_TOKEN")) {
  console.log(`
The Worker has no API token yet. Make one (\`openssl rand -hex 32\`), keep it for your clients, and enter it here:

  npx wrangler ${["secret", "put", "TABLEREAD_API_TOKEN", ...worker].join(" ")}`);
}
