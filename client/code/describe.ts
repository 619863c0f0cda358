// Reads a file of the user's code without running it: what it exports, and a digest of it and of all that it imports.
import { createHash } from "node:crypto";
import { readFileSync, realpathSync } from "node:fs";
import { relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { ParseError } from "@babel/parser";
import { createJiti } from "jiti";
import type { CodeDescription } from "../../core/config/code-files.ts";
import { loaderOptions, TYPESCRIPT } from "./loader.ts";
import { importsIn, namedImportsOf, namesExportedBy, type Program, programOf } from "./syntax.ts";

const SCRIPT = /\.[cm]?[jt]sx?$/;

/** Describes the file at `path`, which is absolute, real and inside `root`. */
export function describeCode(path: string, root: string): CodeDescription {
  // Only the named file has to parse. Of the others, it is for running them to tell.
  try {
    programOf(path, textOf(path));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const { loc, message } = error as ParseError;
    const at = loc && { line: loc.line, column: loc.column + 1 };
    return { problem: `has a syntax error: ${message.replace(/\.? \(\d+:\d+\)$/, "")}`, at };
  }
  const reader = new CodeReader(root);
  const files = reader.filesUsedBy(path);
  const problem = files.map((file) => reader.brokenImportIn(file)).find(Boolean);
  if (problem) return { problem };
  const hash = createHash("sha256");
  for (const text of files.map(textOf)) hash.update(`${text.length}\n${text}`);
  return { digest: hash.digest("hex").slice(0, 32), exports: reader.exportsOf(path, "values") };
}

/** Follows imports among a repository's own files. Packages, and files outside the root, are left out. */
class CodeReader {
  readonly #root: string;
  readonly #programs = new Map<string, Program | undefined>();
  readonly #resolvers = new Map<string, ReturnType<typeof createJiti>>();

  constructor(root: string) {
    this.#root = root;
  }

  filesUsedBy(path: string): string[] {
    const files = new Set([path]);
    for (const file of files) {
      for (const imported of importsIn(this.#programOf(file)).flatMap((name) => this.#resolve(name, file) ?? []))
        files.add(imported);
    }
    return [...files];
  }

  /** Undefined if only running the file would tell. */
  exportsOf(path: string, wanted: "values" | "values and types", seen = new Set<string>()): string[] | undefined {
    if (seen.has(path)) return [];
    seen.add(path);
    const lists = this.#programOf(path)?.body.map((statement) => {
      if (wanted === "values" && "exportKind" in statement && statement.exportKind === "type") return [];
      if (statement.type !== "ExportAllDeclaration") return namesExportedBy(statement);
      const from = this.#resolve(statement.source.value, path);
      return from ? this.exportsOf(from, wanted, seen)?.filter((name) => name !== "default") : undefined;
    });
    return !lists || lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list ?? []))];
  }

  /**
   * Says so if a file imports a name that is not exported. It would be undefined at run time, and a check on it could
   * pass. A JavaScript file is not looked into, since its types may be declared beside it.
   */
  brokenImportIn(path: string): string | undefined {
    const program = this.#programOf(path);
    for (const { name, from, line } of program ? namedImportsOf(program) : []) {
      const file = this.#resolve(from, path);
      const exports = file && TYPESCRIPT.test(file) ? this.exportsOf(file, "values and types") : undefined;
      if (exports && !exports.includes(name))
        return `cannot be loaded: ${this.#partsOf(path).join("/")}:${line} imports "${name}", which ${from} does not export`;
    }
    return undefined;
  }

  #programOf(path: string): Program | undefined {
    if (SCRIPT.test(path) && !this.#programs.has(path))
      this.#programs.set(
        path,
        attempt(() => programOf(path, textOf(path))),
      );
    return this.#programs.get(path);
  }

  #resolve(specifier: string, from: string): string | undefined {
    const resolver = this.#resolvers.get(from) ?? createJiti(from, loaderOptions(from));
    this.#resolvers.set(from, resolver);
    const url = resolver.esmResolve(specifier, { try: true });
    const file = url?.startsWith("file:") ? attempt(() => realpathSync.native(fileURLToPath(url))) : undefined;
    const parts = file ? this.#partsOf(file) : [".."];
    return parts[0] === ".." || parts.includes("node_modules") ? undefined : file;
  }

  #partsOf(path: string): string[] {
    return relative(this.#root, path).split(sep);
  }
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** With `\n` line ends, since git may check a file out with either. */
function textOf(path: string): string {
  return new TextDecoder().decode(readFileSync(path)).replace(/\r\n?/g, "\n");
}
