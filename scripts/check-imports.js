// Checks which way the imports run between the source folders of the current directory.
import { globSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { posix } from "node:path";

/** The parts of core/ that describe a result, and so are safe for code that only shows one. */
const CORE_VOCABULARY = ["core/result/", "core/json.ts", "core/text.ts", "core/limits.ts"];
const FRONT_END = ["client/", "report/", "authoring/", ...CORE_VOCABULARY];

/** What each folder may import beside itself. All of them may import core/'s types. */
const MAY_IMPORT = {
  core: [],
  report: CORE_VOCABULARY,
  worker: ["core/", "report/"],
  embedded: ["core/", "worker/"],
  client: ["core/", "embedded/"],
  authoring: ["core/", "client/", "examples/workflows/"],
  action: FRONT_END,
  cli: FRONT_END,
};
const RUNS_IN_WORKERD = ["core", "report", "worker"];

const IMPORT =
  /^(?:import|export)\s+(?<type>type\s)?(?:[\w\s{},*$]*?\bfrom\s+)?"(?<fixed>[^"]+)"|\bimport\(\s*"(?<lazy>[^"]+)"/gm;

function problemWith(file, specifier, isType) {
  const [folder] = file.split("/");
  if (isBuiltin(specifier)) return RUNS_IN_WORKERD.includes(folder) && `${folder}/ also runs in workerd, without Node`;
  if (specifier.startsWith("cloudflare:")) return folder !== "worker" && "only worker/ may use Cloudflare's modules";
  if (/^@(actions|octokit)\//.test(specifier)) return folder !== "action" && "only action/ may use GitHub's packages";
  if (!specifier.startsWith(".")) return false;

  const target = posix.join(posix.dirname(file), specifier);
  const allowed = [`${folder}/`, "package.json", ...MAY_IMPORT[folder], ...(isType ? ["core/"] : [])];
  return !allowed.some((start) => target.startsWith(start)) && `${folder}/ may import only ${allowed.join(", ")}`;
}

for (const path of globSync(`{${Object.keys(MAY_IMPORT)}}/**/*.{ts,tsx}`).sort()) {
  const file = path.replaceAll("\\", "/");
  const source = readFileSync(file, "utf8");
  for (const { groups, index } of source.matchAll(IMPORT)) {
    const specifier = groups.fixed ?? groups.lazy;
    const problem = problemWith(file, specifier, groups.type !== undefined);
    if (!problem) continue;
    console.error(`${file}:${source.slice(0, index).split("\n").length}: imports ${specifier}, but ${problem}`);
    process.exitCode = 1;
  }
}
