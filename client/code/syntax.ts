// Finds the imports and exports in a JavaScript or TypeScript file.
import { type ParserPlugin, parse } from "@babel/parser";

export type Program = ReturnType<typeof parse>["program"];
type Statement = Program["body"][number];

export function programOf(path: string, text: string): Program {
  // In a .ts file, `<T>value` is a cast and not JSX.
  const language: ParserPlugin[] = /\.[cm]?ts$/.test(path) ? ["typescript"] : ["typescript", "jsx"];
  const plugins: ParserPlugin[] = [...language, "decorators-legacy", "decoratorAutoAccessors"];
  return parse(text, { sourceType: "unambiguous", allowReturnOutsideFunction: true, plugins }).program;
}

/** The specifiers of every `import`, `export … from` and `require` that is not only for types. */
export function importsIn(node: unknown): string[] {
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

/** The names that a file imports from others, with their places. */
export function namedImportsOf({ body }: Program) {
  return body.flatMap((statement) =>
    statement.type === "ImportDeclaration" && statement.importKind !== "type"
      ? statement.specifiers.flatMap((specifier) =>
          specifier.type === "ImportSpecifier" && specifier.importKind !== "type"
            ? { name: keyOf(specifier.imported) ?? "", from: statement.source.value, line: specifier.loc?.start.line }
            : [],
        )
      : [],
  );
}

/** The names that one top-level statement exports, as an ES module or as CommonJS. Undefined if it may be any. */
export function namesExportedBy(statement: Statement): string[] | undefined {
  if (statement.type === "ExportDefaultDeclaration") return ["default"];
  if (statement.type === "ExportNamedDeclaration") {
    const { declaration, specifiers } = statement;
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
