// Checks which way the imports run between the source folders of the current directory.
import { globSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { posix } from "node:path";

/** The folders of core/, lowest first. Each may import only those before it, types included. */
const CORE_LAYERS = "util types net match voice llm reuse tools agents grade play config gate run".split(" ");

/** The layers that only describe data, and so are safe for code that shows a result. */
const CORE_BASICS = ["core/util/", "core/types/"];
const FRONT_END = ["client/", "report/", "authoring/", ...CORE_BASICS];

/** What each folder may import beside itself. All of them may import core/'s types. */
const MAY_IMPORT: Record<string, string[]> = {
  core: [],
  report: CORE_BASICS,
  worker: ["core/", "report/"],
  embedded: ["core/", "worker/"],
  client: ["core/", "embedded/"],
  authoring: ["core/", "client/", "examples/workflows/"],
  action: FRONT_END,
  workbench: ["core/", "client/", "report/", "authoring/"],
  cli: [...FRONT_END, "workbench/"],
};
const RUNS_IN_WORKERD = ["core", "report", "worker"];

const IMPORT =
  /^(?:import|export)\s+(?<type>type\s)?(?:[\w\s{},*$]*?\bfrom\s+)?"(?<fixed>[^"]+)"|\bimport\(\s*"(?<lazy>[^"]+)"/gm;

/** The paths that a file may import from. A file of core/ that is in no layer may import nothing. */
function allowedFor(file: string, isType: boolean): string[] {
  const [folder = "", layer = ""] = file.split("/");
  if (folder === "core") return CORE_LAYERS.slice(0, CORE_LAYERS.indexOf(layer) + 1).map((name) => `core/${name}/`);
  return [`${folder}/`, ...(MAY_IMPORT[folder] ?? []), ...(isType ? ["core/"] : [])];
}

function problemWith(file: string, specifier: string, isType: boolean): string | false {
  const [folder = ""] = file.split("/");
  if (isBuiltin(specifier)) return RUNS_IN_WORKERD.includes(folder) && `${folder}/ also runs in workerd, without Node`;
  if (specifier.startsWith("cloudflare:")) return folder !== "worker" && "only worker/ may use Cloudflare's modules";
  if (/^@(actions|octokit)\//.test(specifier)) return folder !== "action" && "only action/ may use GitHub's packages";
  if (!specifier.startsWith(".")) return false;

  const target = posix.join(posix.dirname(file), specifier);
  const allowed = [...allowedFor(file, isType), "package.json"];
  return !allowed.some((start) => target.startsWith(start)) && `it may import only ${allowed.join(", ")}`;
}

for (const path of globSync(`{${Object.keys(MAY_IMPORT)}}/**/*.{ts,tsx}`).sort()) {
  const file = path.replaceAll("\\", "/");
  const source = readFileSync(file, "utf8");
  const [folder, layer = ""] = file.split("/");
  if (folder === "core" && !CORE_LAYERS.includes(layer)) {
    console.error(`${file}: is in none of core/'s layers. Move it, or add its folder to CORE_LAYERS.`);
    process.exitCode = 1;
  }
  for (const { groups = {}, index } of source.matchAll(IMPORT)) {
    const specifier = groups.fixed ?? groups.lazy ?? "";
    const problem = problemWith(file, specifier, groups.type !== undefined);
    if (!problem) continue;
    console.error(`${file}:${source.slice(0, index).split("\n").length}: imports ${specifier}, but ${problem}`);
    process.exitCode = 1;
  }
}
