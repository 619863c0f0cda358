import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, posix } from "node:path";
import { globSync } from "tinyglobby";
import { type CodeDescription, DESCRIPTION_SUFFIX } from "../../core/config/code-files.ts";
import { checkFileSize, type FileContent, type Repository, UnreadableFile } from "../../core/config/files.ts";
import { nearest } from "../../core/util/text.ts";
import { entryPath } from "../code/entries.ts";
import { isInside } from "./locate.ts";

/** Reads the repository's files from disk. It records each one, because only the files that were read are uploaded. */
export class Checkout implements Repository {
  readonly filesRead: Record<string, FileContent> = {};
  readonly #root: string;
  readonly #realFolders = new Map<string, string>();

  constructor(root: string) {
    this.#root = root;
  }

  read(path: string): FileContent | undefined {
    const code = path.endsWith(DESCRIPTION_SUFFIX) ? path.slice(0, -DESCRIPTION_SUFFIX.length) : undefined;
    this.filesRead[path] ??= code ? JSON.stringify(this.#describe(code)) : (this.#load(path) as FileContent);
    return this.filesRead[path];
  }

  /** What the engine needs to know of a file of code, whose source is never uploaded. */
  #describe(path: string): CodeDescription {
    try {
      const content = this.#load(path);
      if (content === undefined) {
        const match = nearest(path, this.find(posix.dirname(path), "*"));
        return { problem: "does not exist", hint: match && `did you mean ${match}?` };
      }
      if (typeof content !== "string") return { problem: "is not UTF-8 text", hint: "save it as UTF-8" };
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      return { problem: error.message };
    }
    // Compiling is synchronous, so `import()` cannot load the parser.
    const reader: typeof import("../code/describe.ts") = createRequire(import.meta.url)(entryPath("code-reader"));
    return reader.describeCode(realpathSync.native(join(this.#root, path)), this.#root);
  }

  #load(path: string): FileContent | undefined {
    try {
      const written = join(this.#realFolder(dirname(path)), basename(path));
      const link = lstatSync(written);
      // On Windows a file has further names, such as `ENV~1` and `.env::$DATA` for `.env`.
      const file = link.isSymbolicLink() || process.platform === "win32" ? realpathSync.native(written) : written;
      if (!isInside(this.#root, file)) throw new UnreadableFile("is a link to a file outside the repository");
      assertNotSecretFile(file.slice(this.#root.length));
      const stats = link.isSymbolicLink() ? statSync(file) : link;
      if (!stats.isFile()) throw new UnreadableFile("is not a file");
      checkFileSize(stats.size);
      return contentOf(readFileSync(file));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "ENOENT" || code === "ENOTDIR") return undefined;
      throw code ? new UnreadableFile(`cannot be read (${code})`) : error;
    }
  }

  #realFolder(folder: string): string {
    const real = this.#realFolders.get(folder) ?? realpathSync.native(join(this.#root, folder));
    this.#realFolders.set(folder, real);
    return real;
  }

  find(folder: string, glob: string): string[] {
    const options = { cwd: join(this.#root, folder), expandDirectories: false, ignore: ["**/node_modules/**"] };
    return globSync(glob, options).map((path) => posix.join(folder, path));
  }
}

/** Throws for `.env`, `.dev.vars` and `.git/`. They hold tokens and keys that a scenario must never be able to read. */
export function assertNotSecretFile(path: string): void {
  if (/(^|[\\/])(\.git[\\/]|\.env(\.[^\\/]*)?$|\.dev\.vars$)/i.test(path)) {
    throw new UnreadableFile("may hold secrets, and is never read as a project's file");
  }
}

/** A file's bytes as text, or as base64 if they are not UTF-8. */
export function contentOf(bytes: Buffer): FileContent {
  return isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString("base64") };
}
