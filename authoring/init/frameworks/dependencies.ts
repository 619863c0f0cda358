// Which packages a project depends on, from package.json, pyproject.toml and requirements.txt.
import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import type { ProjectFolder } from "./project-folder.ts";

export type Language = "javascript" | "python";

export interface Manifest {
  file: string;
  language: Language;
  packages: string[];
}

const table = z.record(z.string(), z.unknown()).nullish();

export const packageJson = z.object({
  dependencies: table,
  devDependencies: table,
  scripts: table,
  packageManager: z.string().nullish(),
});

// A dependency group may also hold tables, which include other groups.
const requirementList = z.array(z.unknown()).transform((items) => items.filter((item) => typeof item === "string"));
const requirementGroups = z.record(z.string(), requirementList).default({});
const poetry = z.object({
  dependencies: table,
  "dev-dependencies": table,
  group: z.record(z.string(), z.object({ dependencies: table })).default({}),
});
const pyproject = z.object({
  project: z
    .object({ dependencies: requirementList.default([]), "optional-dependencies": requirementGroups })
    .prefault({}),
  "dependency-groups": requirementGroups,
  tool: z.object({ poetry: poetry.prefault({}) }).prefault({}),
});

export function readManifests(folder: ProjectFolder): Manifest[] {
  const { dependencies, devDependencies } = folder.data("package.json", packageJson) ?? {};
  return [
    { file: "package.json", language: "javascript", packages: Object.keys({ ...dependencies, ...devDependencies }) },
    { file: "pyproject.toml", language: "python", packages: pyprojectRequirements(folder).flatMap(pythonName) },
    {
      file: "requirements.txt",
      language: "python",
      packages: requirementLines(folder, "requirements.txt").flatMap(pythonName),
    },
  ];
}

function pyprojectRequirements(folder: ProjectFolder): string[] {
  const data = folder.data("pyproject.toml", pyproject, parseToml);
  if (!data) return [];
  const { dependencies, "dev-dependencies": forDevelopment, group } = data.tool.poetry;
  const poetryTables = [dependencies, forDevelopment, ...Object.values(group).map((each) => each.dependencies)];
  return [
    ...data.project.dependencies,
    ...Object.values(data.project["optional-dependencies"]).flat(),
    ...Object.values(data["dependency-groups"]).flat(),
    ...poetryTables.flatMap((each) => Object.keys(each ?? {})),
  ];
}

/** The lines of a requirements file and of those that it includes with `-r`, without their comments. */
function requirementLines(folder: ProjectFolder, file: string, seen = new Set<string>()): string[] {
  if (seen.has(file)) return [];
  seen.add(file);
  const lines = folder.text(file).split("\n");
  return lines.flatMap((whole) => {
    const line = whole.replace(/(^|\s)#.*/, "").trim();
    const included = line.match(/^(?:-r|--requirement)[\s=]*(\S+)/)?.[1];
    return included ? requirementLines(folder, posix.join(posix.dirname(file), included), seen) : line;
  });
}

/** The package that a requirement names. To pip, `Google_ADK[a2a]>=1` names `google-adk`. */
function pythonName(requirement: string): string[] {
  const [, name] = requirement.match(/#egg=([\w.-]+)/) ?? requirement.match(/^\s*(\w[\w.-]*)/) ?? [];
  return name ? [name.toLowerCase().replace(/[_.-]+/g, "-")] : [];
}
