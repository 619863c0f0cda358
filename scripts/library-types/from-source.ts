// The declarations that are written in TypeScript, as `tsc` emits them.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "@babel/parser";
import { runTool } from "./run-tool.ts";

const FILES = [
  "client/library/api.ts",
  "client/library/types.ts",
  "client/library/error.ts",
  "core/types/user-code.ts",
  "core/util/json.ts",
];
/** Each file is emitted by itself, which is quick, and enough since its exports have their types written out. */
const FLAGS = [
  "--ignoreConfig",
  "--declaration",
  "--emitDeclarationOnly",
  "--noCheck",
  "--noResolve",
  "--rootDir",
  ".",
];

/** Each top-level declaration by its name, with its doc comment and without `export`. */
export function declarationsInSource(root: string): [string, string][] {
  const folder = mkdtempSync(join(tmpdir(), "tableread-types-"));
  try {
    runTool(root, "typescript/bin/tsc", [...FLAGS, "--newLine", "lf", "--outDir", folder, ...FILES]);
    return FILES.flatMap((file) => declarationsIn(readFileSync(join(folder, file.replace(/\.ts$/, ".d.ts")), "utf8")));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function declarationsIn(text: string): [string, string][] {
  const { program } = parse(text, { sourceType: "module", plugins: [["typescript", { dts: true }]] });
  return program.body.flatMap((statement): [string, string][] => {
    const node = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
    if (!node || !("id" in node) || node.id?.type !== "Identifier") return [];
    const comment = statement.leadingComments?.findLast(({ value }) => value.startsWith("*"));
    const code = text.slice(node.start ?? 0, node.end ?? 0);
    return [[node.id.name, comment ? `/*${comment.value}*/\n${code}` : code]];
  });
}
