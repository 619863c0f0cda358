import { readFileSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { contentOf, refuseSecretFile } from "../client/checkout.ts";
import { checkFileSize, ProjectFiles, UnreadableFile } from "../core/config/files.ts";
import { Problems } from "../core/config/yaml/problems.ts";
import { type Diagnostic, InvalidInput } from "../core/types/diagnostic.ts";

export interface TextFile {
  /** As the user typed it. */
  path: string;
  /** With no byte order mark, and "\n" for every line end. */
  text: string;
}

/** A file that the user named, which need not be in the project. */
export function readTextFile(cwd: string, path: string): TextFile {
  const problems = new Problems();
  const text = new ProjectFiles({ read: () => load(resolve(cwd, path)), find: () => [] }, problems).text(path);
  if (text === undefined) throw problems.toError();
  if (text.trim() === "") throw new InvalidInput([{ file: path, line: 1, message: `${path} is empty` }]);
  return { path, text };
}

function load(file: string) {
  try {
    refuseSecretFile(realpathSync(file));
    const stats = statSync(file);
    if (!stats.isFile()) throw new UnreadableFile("is not a file");
    checkFileSize(stats.size);
    return contentOf(readFileSync(file));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw code ? new UnreadableFile(`cannot be read (${code})`) : error;
  }
}

export function problemAt({ path }: TextFile, line: number, message: string, hint?: string): Diagnostic {
  return { file: path, line, message, ...(hint && { hint }) };
}
