import { dirname, isAbsolute, join } from "pathe";
import * as z from "zod";
import { toValue } from "../util/field-schemas.ts";
import { type Json, own } from "../util/json.ts";
import { LIMITS, megabytes } from "../util/limits.ts";
import { nearest } from "../util/text.ts";
import type { Located } from "./yaml/located.ts";
import type { Problems } from "./yaml/problems.ts";
import { readYaml } from "./yaml/read.ts";

export const fileContent = z.union([z.string(), z.strictObject({ base64: z.base64() })]);
export type FileContent = z.infer<typeof fileContent>;

/** Thrown by a repository for a file that is there but may not or cannot be read. */
export class UnreadableFile extends Error {}

export function checkFileSize(bytes: number): void {
  if (bytes > LIMITS.fileBytes) throw new UnreadableFile(`is larger than the limit of ${megabytes(LIMITS.fileBytes)}`);
}

/** A checkout or an upload. Paths start at its root. */
export interface Repository {
  read(path: string): FileContent | undefined;
  /** Reads a file that may prove to be of no use, where `read` would have it uploaded. */
  peek?(path: string): FileContent | undefined;
  /** The files under `folder` that match a glob. */
  find(folder: string, glob: string): string[];
}

/** Reads the files that a config and its scenarios name, and blames the line that named one. */
export class ProjectFiles {
  readonly repository: Repository;
  readonly #problems: Problems;
  readonly #data: Record<string, Located | undefined> = {};

  constructor(repository: Repository, problems: Problems) {
    this.repository = repository;
    this.#problems = problems;
  }

  /** The path that `name` means in the file where it was written. */
  resolve(name: string, namedAt: Located): string | undefined {
    const path = join(dirname(namedAt.position.file.path), name);
    if (!isAbsolute(name) && path !== ".." && !path.startsWith("../")) return path;
    this.#problems.at(
      namedAt,
      `"${name}" is outside the repository`,
      "give a path from this file's folder that stays inside it",
    );
    return undefined;
  }

  content(path: string, namedAt?: Located): FileContent | undefined {
    try {
      const content = this.repository.read(path);
      if (content !== undefined) return content;
      const match = nearest(path, this.repository.find(dirname(path), "*"));
      this.#problems.at(namedAt, `${path} does not exist`, match && `did you mean ${match}?`);
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      this.#problems.at(namedAt, `${path} ${error.message}`);
    }
    return undefined;
  }

  text(path: string, namedAt?: Located): string | undefined {
    const content = this.content(path, namedAt);
    if (content === undefined) return undefined;
    const text = typeof content === "string" ? content : new TextDecoder().decode(fromBase64(content.base64));
    const stray = typeof content === "string" ? text.indexOf("\0") : text.search(/[\0\uFFFD]/);
    if (stray < 0) return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
    const line = text.slice(0, stray).split("\n").length;
    this.#problems.add({ file: path, line, message: `${path} is not UTF-8 text`, hint: "save it as UTF-8" });
    return undefined;
  }

  documents(path: string, namedAt?: Located): Located[] {
    const text = this.text(path, namedAt);
    // A file with no text at all was lost or never written, unlike one that is commented out.
    if (text?.trim() === "") this.#problems.add({ file: path, line: 1, message: `${path} is empty` });
    return text === undefined ? [] : readYaml(path, text, this.#problems);
  }

  /** A file that holds one YAML or JSON value. */
  single(path: string, namedAt?: Located): Located | undefined {
    if (Object.hasOwn(this.#data, path)) return own(this.#data, path);
    const before = this.#problems.count;
    const [first, second] = this.documents(path, namedAt);
    if (second) this.#problems.at(second, `${path} must hold one document`, 'remove the "---" above this line');
    if (!first && this.#problems.count === before)
      this.#problems.add({ file: path, line: 1, message: `${path} is empty` });
    this.#data[path] = first;
    return first;
  }

  json(path: string, namedAt: Located): Json | undefined {
    return toValue(this.single(path, namedAt)?.value) as Json | undefined;
  }
}

export function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  return z.util.base64ToUint8Array(base64);
}
