// Reads a file of the user's code without running it: what it exports, and a digest of it and of all that it imports.
import { createHash } from "node:crypto";
import { readFileSync, realpathSync } from "node:fs";
import { relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { type ParseError, type ParserPlugin, parse } from "@babel/parser";
import { createJiti } from "jiti";
import type { CodeDescription } from "../../core/config/code-files.ts";
import { loaderOptions } from "./loader.ts";

type Program = ReturnType<typeof parse>["program"];
type Statement = Program["body"][number];

const SCRIPT = /\.[cm]?[jt]sx?$/;

/** Describes the file at `path`, which is absolute, real and inside `root`. */
export function describeCode(path: string, root: string): CodeDescription {
  const reader = new CodeReader(root);
  try {
    const exports = reader.exportsOf(path, new Set());
    return { digest: reader.digestOf(path), exports };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const { loc, message } = error as ParseError;
    const at = loc && { line: loc.line, column: loc.column + 1 };
    return { problem: `has a syntax error: ${message.replace(/\.? \(\d+:\d+\)$/, "")}`, at };
  }
}

class CodeReader {
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  /** Line ends are left out, since git may check a file out with either. So are packages, and files outside the root. */
  digestOf(path: string): string {
    const hash = createHash("sha256");
    const files = new Set([path]);
    for (const file of files) {
      const text = textOf(file);
      hash.update(`${text.length}\n${text}`);
      // Only the named file has to parse. Of the others, it is for running them to tell.
      const imports = SCRIPT.test(file) ? attempt(() => importsIn(programOf(file))) : [];
      for (const imported of imports?.flatMap((name) => this.#resolve(name, file) ?? []) ?? []) files.add(imported);
    }
    return hash.digest("hex").slice(0, 32);
  }

  /** Undefined if only running the file would tell. */
  exportsOf(path: string, seen: Set<string>): string[] | undefined {
    if (seen.has(path)) return [];
    seen.add(path);
    const lists = programOf(path).body.map((statement) => {
      if (statement.type !== "ExportAllDeclaration") return namesExportedBy(statement);
      const from = this.#resolve(statement.source.value, path);
      return from ? attempt(() => this.exportsOf(from, seen))?.filter((name) => name !== "default") : undefined;
    });
    return lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list ?? []))];
  }

  #resolve(specifier: string, from: string): string | undefined {
    const url = createJiti(from, loaderOptions(from)).esmResolve(specifier, { try: true });
    const file = url?.startsWith("file:") ? attempt(() => realpathSync.native(fileURLToPath(url))) : undefined;
    const parts = file ? relative(this.#root, file).split(sep) : [".."];
    return parts[0] === ".." || parts.includes("node_modules") ? undefined : file;
  }
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function textOf(path: string): string {
  return new TextDecoder().decode(readFileSync(path)).replace(/\r\n?/g, "\n");
}

function programOf(path: string): Program {
  // In a .ts file, `<T>value` is a cast and not JSX.
  const language: ParserPlugin[] = /\.[cm]?ts$/.test(path) ? ["typescript"] : ["typescript", "jsx"];
  const plugins: ParserPlugin[] = [...language, "decorators-legacy"];
  return parse(textOf(path), { sourceType: "unambiguous", allowReturnOutsideFunction: true, plugins }).program;
}

/** The specifiers of every `import`, `export … from` and `require` that is not only for types. */
function importsIn(node: unknown): string[] {
  if (typeof node !== "object" || node === null) return [];
  const { type, source, callee, arguments: args, importKind, exportKind, expression } = node as LooseNode;
  if (importKind === "type" || exportKind === "type") return [];
  const isRequire = type === "CallExpression" && callee?.name === "require";
  const named = isRequire ? args?.[0] : type === "TSExternalModuleReference" ? expression : source;
  return [...(typeof named?.value === "string" ? [named.value] : []), ...Object.values(node).flatMap(importsIn)];
}

/** The fields of any node that `importsIn` reads. */
interface LooseNode {
  type?: string;
  source?: { value?: unknown };
  expression?: { value?: unknown };
  callee?: { name?: string };
  arguments?: { value?: unknown }[];
  importKind?: string;
  exportKind?: string;
}

/** The names that one top-level statement exports, as an ES module or as CommonJS. */
function namesExportedBy(statement: Statement): string[] | undefined {
  if (statement.type === "ExportDefaultDeclaration") return ["default"];
  if (statement.type === "ExportNamedDeclaration") {
    const { declaration, specifiers, exportKind } = statement;
    if (exportKind === "type") return [];
    if (!declaration) return specifiers.map(({ exported }) => keyOf(exported) ?? "");
    const ids = declaration.type === "VariableDeclaration" ? declaration.declarations.map(({ id }) => id) : [];
    return allKnown("id" in declaration ? [keyOf(declaration.id)] : ids.map(keyOf));
  }
  if (statement.type === "TSExportAssignment") return undefined;
  const assignment = statement.type === "ExpressionStatement" ? statement.expression : undefined;
  if (assignment?.type === "AssignmentExpression") {
    const { left, right } = assignment;
    const [, name] = /^(?:module\.)?exports\.([\w$]+)$/.exec(dottedName(left)) ?? [];
    if (name && right.type !== "AssignmentExpression") return [name];
    if (dottedName(left) === "module.exports" && right.type === "ObjectExpression")
      return allKnown(right.properties.map((item) => ("key" in item && !item.computed ? keyOf(item.key) : undefined)));
  }
  return mentionsExports(statement) ? undefined : [];
}

const allKnown = (names: (string | undefined)[]) => (names.includes(undefined) ? undefined : (names as string[]));

function keyOf(node: { type: string; name?: unknown; value?: unknown } | null | undefined): string | undefined {
  if (node?.type === "Identifier") return String(node.name);
  return node?.type === "StringLiteral" ? String(node.value) : undefined;
}

function dottedName(node: { type: string; object?: unknown; property?: unknown; computed?: boolean }): string {
  if (node.type !== "MemberExpression" || node.computed) return keyOf(node) ?? "";
  return [node.object, node.property].map((part) => dottedName(part as typeof node)).join(".");
}

function mentionsExports(node: unknown): boolean {
  if (typeof node !== "object" || node === null) return false;
  return keyOf(node as { type: string }) === "exports" || Object.values(node).some(mentionsExports);
}
