import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { parse } from "smol-toml";
import { REPOSITORY, scratch } from "./project.ts";

interface Options {
  /** Added to the Worker's variables. `undefined` removes one of the defaults. */
  bindings?: Record<string, string | undefined>;
  /** A module to run in place of the Worker's own, from the repository's root. */
  entry?: string;
  /** A folder in which storage outlasts `close`. */
  persist?: string;
  port?: number;
  /** Opens workerd's inspector on a free port of loopback. */
  inspect?: boolean;
  /** Answers the Worker's own outside requests, in place of the network. */
  outbound?: (request: Request) => Response | Promise<Response>;
}

const wrangler = parse(readFileSync(join(REPOSITORY, "wrangler.toml"), "utf8")) as unknown as {
  name: string;
  main: string;
  compatibility_date: string;
  compatibility_flags: string[];
  durable_objects: { bindings: { name: string; class_name: string }[] };
  exports: Record<string, { storage: string }>;
};

/** Every request that the Worker makes goes through this one. */
const loopbackOnly = {
  name: "loopback-only",
  modules: true,
  compatibilityDate: wrangler.compatibility_date,
  script: `export default {
    fetch(request) {
      const { hostname } = new URL(request.url);
      if (["127.0.0.1", "localhost", "[::1]"].includes(hostname)) return fetch(request);
      throw new Error("A test may not reach " + hostname);
    },
  };`,
};

/** The bundled Worker. The first test that asks for an entry builds it, and the others read it from disk. */
async function bundle(entry: string): Promise<{ script: string; exported: string[] }> {
  const cached = join(scratch(), `worker-${entry.replaceAll("/", "-")}.json`);
  if (existsSync(cached)) return JSON.parse(readFileSync(cached, "utf8"));
  const { outputFiles, metafile } = await build({
    absWorkingDir: REPOSITORY,
    entryPoints: [entry],
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
    write: false,
    metafile: true,
  });
  const bundled = {
    script: outputFiles.map(({ text }) => text).join(""),
    exported: Object.values(metafile.outputs).flatMap(({ exports }) => exports),
  };
  // Test files run in parallel, so the file appears only once it is whole.
  writeFileSync(`${cached}.${process.pid}`, JSON.stringify(bundled));
  renameSync(`${cached}.${process.pid}`, cached);
  return bundled;
}

/** Runs the Worker in real workerd, as wrangler.toml configures it. It can reach loopback and nothing else. */
export async function startWorkerd({ bindings, entry, persist, port = 0, outbound, inspect }: Options = {}) {
  const { script, exported } = await bundle(entry ?? wrangler.main);
  const variables = {
    TABLEREAD_API_TOKEN: "test-api-token-5d1c9b7e3f0a4268",
    TABLEREAD_SECRET_KEY: "0123456789abcdef".repeat(4),
    TABLEREAD_ALLOW_PRIVATE_NETWORK: "true",
    ...bindings,
  };
  const objects = wrangler.durable_objects.bindings.filter((object) => !entry || exported.includes(object.class_name));
  const worker = {
    name: wrangler.name,
    modules: true,
    script,
    compatibilityDate: wrangler.compatibility_date,
    compatibilityFlags: wrangler.compatibility_flags,
    bindings: Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== undefined)),
    durableObjects: Object.fromEntries(
      objects.map(({ name, class_name }) => [
        name,
        { className: class_name, useSQLite: wrangler.exports[class_name]?.storage === "sqlite" },
      ]),
    ),
    outboundService: outbound ?? loopbackOnly.name,
  };
  const miniflare = new Miniflare({
    ...convertV4MiniflareOptions({
      workers: [worker, loopbackOnly],
      host: "127.0.0.1",
      port,
      cf: false,
      inspectorPort: inspect ? 0 : undefined,
    }),
    resourcePersistencePath: persist,
    telemetry: { enabled: false },
  });
  const { origin } = await miniflare.ready;
  return { url: origin, token: variables.TABLEREAD_API_TOKEN, miniflare, close: () => miniflare.dispose() };
}
