import { appendFileSync, existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ClientError } from "../../client/client-error.ts";

export interface Written {
  file: string;
  action: "created" | "kept" | "extended";
}

const IGNORED = [".tableread/", ".env"];

/** Whatever is there stays, even a link that leads nowhere. */
export function create(file: string, text: string): Written {
  return writing(file, () => {
    if (lstatSync(file, { throwIfNoEntry: false })) return "kept";
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
    return "created";
  });
}

export function extendIgnoreFile(file: string): Written {
  if (!existsSync(file)) return create(file, `${IGNORED.join("\n")}\n`);
  return writing(file, () => {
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

function writing(file: string, write: () => Written["action"]): Written {
  try {
    return { file, action: write() };
  } catch (error) {
    throw new ClientError(`${file} cannot be written (${(error as NodeJS.ErrnoException).code}).`);
  }
}
