import { appendFileSync, existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ClientError } from "../../client/types.ts";

export interface WrittenFile {
  file: string;
  action: "created" | "kept" | "extended";
}

const IGNORED = [".tableread/", ".env"];

/** Creates a file unless something is at its path already, even a broken symbolic link. */
export function createFile(file: string, text: string): WrittenFile {
  return tryWrite(file, () => {
    if (lstatSync(file, { throwIfNoEntry: false })) return "kept";
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
    return "created";
  });
}

/** Adds the entries that Tableread needs to a .gitignore, or creates it. */
export function extendIgnoreFile(file: string): WrittenFile {
  if (!existsSync(file)) return createFile(file, `${IGNORED.join("\n")}\n`);
  return tryWrite(file, () => {
    const text = readFileSync(file, "utf8");
    const bare = (entry: string) => entry.trim().replace(/^\/|\/$/g, "");
    const present = text.split("\n").map(bare);
    const missing = IGNORED.filter((entry) => !present.includes(bare(entry)));
    if (missing.length === 0) return "kept";
    const end = text.includes("\r\n") ? "\r\n" : "\n";
    appendFileSync(file, (text === "" || text.endsWith("\n") ? "" : end) + missing.join(end) + end);
    return "extended";
  });
}

function tryWrite(file: string, write: () => WrittenFile["action"]): WrittenFile {
  try {
    return { file, action: write() };
  } catch (error) {
    throw new ClientError(`${file} cannot be written (${(error as NodeJS.ErrnoException).code}).`);
  }
}
