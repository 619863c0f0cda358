import { existsSync, lstatSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import picomatch from "picomatch/posix.js";
import { Document, visit } from "yaml";
import { Checkout } from "../client/checkout.ts";
import { ClientError } from "../client/client-error.ts";
import { isInside, pathFrom } from "../client/locate.ts";
import type { Place, Selection } from "../client/options.ts";
import { environmentOf } from "../client/prepare.ts";
import { compileSuite } from "../core/config/compile.ts";
import { ProjectFiles, type Repository } from "../core/config/files.ts";
import { isSelected, type Suite, scenarioFilesOf } from "../core/config/selection.ts";
import { Problems } from "../core/config/yaml/problems.ts";
import { readYaml } from "../core/config/yaml/read.ts";
import type { Scenario } from "../core/play/plan.ts";
import { InvalidInput } from "../core/types/diagnostic.ts";
import { anyText } from "../core/util/field-schemas.ts";
import { asList } from "../core/util/json.ts";
import { ProjectConfig } from "./project-config.ts";
import { nameFrom } from "./scenario-names.ts";

/** What `import` and `generate` give: valid scenarios that are not saved yet. */
export interface Drafted {
  /** The suite that they were fitted to. */
  suite: string;
  yaml: string;
  names: string[];
  notes: string[];
}

export interface Saved {
  file: string;
  notes: string[];
}

/** What a file's reader would change, or a terminal would obey. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/u;
const LEFT_RAW_BY_JSON = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Reading the text back gives the same values. Templates stay templates: `verbatim` is for text that is none. */
export function toYaml(scenarios: object[]): string {
  const texts = scenarios.map((scenario) => {
    const document = new Document(scenario, { aliasDuplicateObjects: false });
    visit(document, {
      Scalar(_, node) {
        if (typeof node.value === "string" && (UNPRINTABLE.test(node.value) || /^<<$|^\s|\s$/.test(node.value)))
          node.type = "QUOTE_DOUBLE";
      },
    });
    return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
  });
  return texts
    .join("---\n")
    .replace(LEFT_RAW_BY_JSON, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Checks scenarios as if they were saved in the project, and gives their names. It throws `InvalidInput`. */
export function checkScenarios(place: Place & Selection, yaml: string): string[] {
  const config = new ProjectConfig(place);
  const path =
    freePath(config, config.suite(), "draft") ?? posix.join(posix.dirname(config.project.configPath), "draft.yaml");
  return checkAt(place, config, path, yaml).names;
}

/** Without one of its tags, the suite would find a scenario and still not play it. */
export function tagsFor(suite: Suite, tags: string[] = []): string[] {
  const wanted = asList(suite.tags);
  return wanted.some((tag) => tags.includes(tag)) ? tags : [...tags, ...wanted.slice(0, 1)];
}

/** Writes valid scenarios to a new file that a suite finds. Both `path` and `file` start at `cwd`. */
export function saveScenarios(place: Place & Selection, yaml: string, path?: string): Saved {
  const config = new ProjectConfig(place);
  const { root } = config.project;
  const cwd = realpathSync(place.cwd);
  const target = path === undefined ? defaultPath(config, yaml) : pathFrom(root, resolve(cwd, path));
  const file = join(root, target);
  const shown = pathFrom(cwd, file);
  try {
    if (!isInside(root, file) || !isInside(root, realPathOf(file)))
      throw new ClientError(`${shown} is outside the project.`);
    if (isTaken(file)) throw new ClientError(`${shown} exists already, and is never overwritten. Choose another file.`);
    const suites = config.suites().filter((suite) => finds(config, suite, target));
    if (suites.length === 0)
      throw new ClientError(`No suite would find ${shown}. Choose a path that a suite's "scenarios" match.`);
    const own = suites.find(({ name }) => name === config.suite().name) ?? (suites[0] as Suite);
    const { scenarios } = checkAt({ ...place, suite: own.name }, config, target, yaml);
    const elsewhere = suites.flatMap((suite) =>
      suite === own ? [] : playedByOtherSuite(place, config, suite.name, target, yaml).map(({ name }) => name),
    );
    const unplayed = scenarios.filter(
      ({ name, tags }) =>
        !elsewhere.includes(name) && !isSelected([], tags, own, { config: config.project.configPath }),
    );
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, yaml, { flag: "wx" });
    return { file: shown, notes: unplayed.length > 0 ? [unplayedNote(unplayed, own)] : [] };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code ? new ClientError(`${shown} cannot be written (${code}).`) : error;
  }
}

/** No error, since a scenario may be meant to run only when its tag or name is asked for. */
function unplayedNote(scenarios: Scenario[], suite: Suite): string {
  const names = scenarios.map(({ name }) => name).join(", ");
  return `NO SUITE PLAYS ${names}: the tags and exclude_tags of the suite "${suite.name}" rule that out. Change the scenario's tags, or ask for it with --name.`;
}

function namesIn(path: string, yaml: string) {
  const problems = new Problems();
  const scenarios = readYaml(path, yaml, problems).flatMap((read) => (read.isList ? read.items() : [read]));
  if (scenarios.length === 0 && problems.count === 0) problems.at(undefined, "the text holds no scenario");
  problems.throwIfAny();
  return scenarios.flatMap((scenario) => {
    const where = scenario.at("scenario");
    const name = anyText.safeParse(where.value).data;
    return name === undefined ? [] : { name, where };
  });
}

function checkAt(place: Place & Selection, config: ProjectConfig, path: string, yaml: string) {
  const named = namesIn(path, yaml);
  const names = named.map(({ name }) => name);
  // By name, so that those which the suite's tags leave out are checked too.
  const scenarios = compileDraft({ ...place, names }, config, path, yaml);
  const [taken, problems] = [config.scenarioNames(), new Problems()];
  for (const { name, where } of named) {
    if (taken.has(name))
      problems.at(where, `the scenario name "${name}" is already used`, "give this one another name");
  }
  problems.throwIfAny();
  return { names, scenarios };
}

/** Another suite may play the same file against another agent, if its tags select any of it. */
function playedByOtherSuite(
  { cwd, env }: Place,
  config: ProjectConfig,
  suite: string,
  path: string,
  yaml: string,
): Scenario[] {
  try {
    return compileDraft({ cwd, env, suite }, config, path, yaml);
  } catch (error) {
    if (!(error instanceof InvalidInput) || error.diagnostics.some(({ file }) => file === path)) throw error;
    return [];
  }
}

function compileDraft(
  { env, suite, agent, version, names }: Place & Selection,
  { project }: ProjectConfig,
  path: string,
  yaml: string,
): Scenario[] {
  return compileSuite(
    { config: project.configPath, paths: [path], suite, agent, version, names },
    {
      repository: withFile(project.root, path, yaml),
      environment: environmentOf(project, env),
      host: {},
      startedAt: new Date().toISOString(),
      checkOnly: true,
    },
  ).scenarios;
}

/** The checkout as it would be with one more file. */
function withFile(root: string, path: string, text: string): Repository {
  const checkout = new Checkout(root);
  return {
    read: (wanted) => (wanted === path ? text : checkout.read(wanted)),
    find(folder, glob) {
      const below = posix.relative(folder, path);
      const matches =
        !below.startsWith("../") && !/(^|\/)node_modules\//.test(below) && below !== "" && picomatch(glob)(below);
      return [...checkout.find(folder, glob), ...(matches ? [path] : [])];
    },
  };
}

export function finds({ project, compilation }: ProjectConfig, suite: Suite, path: string): boolean {
  const problems = new Problems();
  const files = new ProjectFiles(withFile(project.root, path, ""), problems);
  return scenarioFilesOf(suite, { ...compilation, files, problems }).includes(path);
}

function defaultPath(config: ProjectConfig, yaml: string): string {
  const suite = config.suite();
  const path = freePath(config, suite, nameFrom(namesIn("draft.yaml", yaml)[0]?.name ?? ""));
  if (path) return path;
  throw new ClientError(
    `The suite "${suite.name}" would find no new file. Add a folder or a pattern to its "scenarios".`,
  );
}

/** A new file's path, made from the first of the suite's patterns that allows one. */
export function freePath(config: ProjectConfig, suite: Suite, name: string): string | undefined {
  const { root, configPath } = config.project;
  const shapes = asList(suite.scenarios ?? "scenarios").flatMap((pattern) => {
    if (pattern.startsWith("!") || /\.json$/.test(pattern)) return [];
    const plain = pattern
      .replaceAll("\\", "/")
      .replaceAll("**/", "")
      .replace(/\{([^,}]*)[^}]*\}/g, "$1");
    if (/\*$/.test(plain)) return plain.replace(/\*+$/, "*.yaml");
    if (plain.includes("*")) return plain;
    return /\.ya?ml$/.test(plain) ? [] : `${plain}/*.yaml`;
  });
  for (const shape of shapes) {
    const numbered = (count: number) =>
      posix.join(posix.dirname(configPath), shape.replaceAll("*", count > 1 ? `${name}_${count}` : name));
    let count = 1;
    while (isTaken(join(root, numbered(count)))) count++;
    if (finds(config, suite, numbered(count))) return numbered(count);
  }
  return undefined;
}

/** A link counts even if it leads nowhere. */
function isTaken(file: string): boolean {
  return existsSync(dirname(file)) && lstatSync(file, { throwIfNoEntry: false }) !== undefined;
}

/** Where a file that may not exist yet would really be. */
function realPathOf(file: string): string {
  return existsSync(file) ? realpathSync(file) : join(realPathOf(dirname(file)), basename(file));
}
