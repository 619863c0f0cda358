import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import * as z from "zod";

const NOT_SOURCE = [
  "**/{node_modules,venv,site-packages,dist,build,test,tests,__tests__}/**",
  "**/{*.test.*,*.spec.*,test_*.py}",
];
const MAX_DEPTH = 8;

/** Reads the folder in which `init` runs. A file that cannot be read counts as missing, and is listed in `unreadable`. */
export class ProjectFolder {
  readonly path: string;
  /** What is wrong with each such file, by its path. */
  readonly unreadable = new Map<string, string>();

  constructor(path: string) {
    this.path = path;
  }

  has(file: string): boolean {
    return existsSync(join(this.path, file));
  }

  text(file: string): string {
    try {
      const bytes = readFileSync(join(this.path, file));
      // `pip freeze > requirements.txt` writes UTF-16 in Windows PowerShell, and pip reads it.
      return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes).replace(/\r\n?/g, "\n");
    } catch (error) {
      const { code = "unknown error" } = error as NodeJS.ErrnoException;
      if (code !== "ENOENT") this.unreadable.set(file, code);
      return "";
    }
  }

  data<Data>(file: string, schema: z.ZodType<Data>, parse: (text: string) => unknown = JSON.parse): Data | undefined {
    const text = this.text(file);
    try {
      return text.trim() ? schema.parse(parse(text)) : undefined;
    } catch (error) {
      const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
      const reason = issue ? [...issue.path, issue.message].join(": ") : (error as Error).message;
      this.unreadable.set(file, reason.replace(/\n.*/s, ""));
      return undefined;
    }
  }

  /** The source files that match a glob, those nearest the top first. */
  sources(glob: string): { file: string; text: string }[] {
    const options = { cwd: this.path, ignore: NOT_SOURCE, deep: MAX_DEPTH, followSymbolicLinks: false };
    return globSync(glob, options)
      .sort((a, b) => a.split("/").length - b.split("/").length || a.localeCompare(b))
      .map((file) => ({ file, text: this.text(file) }));
  }
}
