import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect } from "vitest";
import { builtPackage, cleanEnv, spawnProgram } from "../../support/cli.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../support/project.ts";

const FENCE_OR_QUOTE = /(?:`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```|^((?:>[^\n]*\n)+)/gms;
const FILE_NAME_COMMENT = /^ ?(?:#|\/\/) ([\w./-]+\.\w+)\n/;

/**
 * Follows a page of the manual as its reader would, so that a test holds no copy of the page's examples.
 *
 * - A code block is saved if its first line is a comment with a file's name, or if it is CSV or JSON and the sentence
 *   before it ends with one. A `diff` block edits the file that it names.
 * - Each line of an `sh` block is run, with the built `tableread` on the PATH.
 * - A `text` block or a quotation must be part of the latest `output`. In it, `…` stands for any text.
 */
export class Reader {
  /** What the last command printed. A test may set it to something else that the page quotes. */
  output = "";
  cwd: string;
  readonly #page: string;
  readonly #env;

  /** `replace` maps text of the page, such as a port, to what the test needs in its place. */
  constructor(page: string, { cwd = makeProject(), env = {}, replace = {} } = {}) {
    const bin = makeProject();
    symlinkSync(join(builtPackage(), "bin/tableread.js"), join(bin, "tableread"));
    this.cwd = cwd;
    this.#env = { PATH: `${bin}:${cleanEnv().PATH}`, ...env };
    this.#page = Object.entries(replace).reduce(
      (text, [written, used]) => text.replaceAll(written, String(used)),
      readFileSync(join(REPOSITORY, page), "utf8"),
    );
  }

  /** The code blocks and quotations under a heading. */
  blocks(heading: string) {
    const section = this.#page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`));
    if (!section) throw new Error(`The page has no section "${heading}"`);
    return [...section.matchAll(FENCE_OR_QUOTE)].map(([, introduced, language, code, quotation]) => {
      if (quotation) return { language: "text", code: quotation.replace(/^> ?/gm, "") };
      const file = ["csv", "json"].includes(language) ? introduced : code.match(FILE_NAME_COMMENT)?.[1];
      return { language, code, file };
    });
  }

  /** Does what a section says. Its commands must exit with `exitCodes`, in order, and any further ones with 0. */
  async follow(heading: string, ...exitCodes: number[]) {
    for (const { language, code, file } of this.blocks(heading)) {
      if (language === "diff") this.#edit(file, code);
      else if (file) writeFiles(this.cwd, { [file]: code });
      else if (language === "text") this.#expectPrinted(code);
      else if (language === "sh") {
        for (const command of code.trim().split(/(?<!\\)\n/)) await this.run(command, exitCodes.shift());
      }
    }
    expect(exitCodes, `"${heading}" has too few commands`).toEqual([]);
  }

  /** Runs one shell command, and gives what it printed. */
  async run(command: string, exitCode = 0) {
    if (command.startsWith("cd ")) {
      this.cwd = join(this.cwd, command.slice("cd ".length));
      return "";
    }
    const { code, stdout, stderr } = await spawnProgram("sh", ["-c", command], { cwd: this.cwd, env: this.#env })
      .finished;
    this.output = stripVTControlCharacters(stdout);
    expect(code, `${command}\n${stdout}${stderr}`).toBe(exitCode);
    return this.output;
  }

  #edit(file: string, diff: string) {
    const linesWith = (sign) => diff.split("\n").flatMap((line) => (line.startsWith(sign) ? [line.slice(1)] : []));
    const [removed, added] = [linesWith("-").join("\n"), linesWith("+").join("\n")];
    const text = readFileSync(join(this.cwd, file), "utf8");
    expect(text).toContain(removed);
    writeFiles(this.cwd, { [file]: text.replace(removed, () => added) });
  }

  #expectPrinted(shown: string) {
    let rest = steady(this.output);
    for (const piece of steady(shown).split("…")) {
      const text = piece.trim();
      expect.soft(rest, `The page shows\n${shown}\nbut the output is\n${this.output}`).toContain(text);
      rest = rest.slice(Math.max(0, rest.indexOf(text) + text.length));
    }
  }
}

/** Takes out what differs from run to run: times, seeds and ids. Also the padding of Markdown tables. */
function steady(text: string): string {
  return text
    .replace(/\b\d[\d.,]* ?m?s\b/g, "TIME")
    .replace(/\b[0-9a-f]{7,8}(-[0-9a-f-]{27})?\b/g, "ID")
    .replace(/\bseed \d+/g, "SEED")
    .replace(/^\|.*\|$/gm, (row) => row.replace(/ *\| */g, "|").replace(/-{3,}/g, "---"))
    .replace(/ +$/gm, "");
}
