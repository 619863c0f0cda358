import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

function notice(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .sort()
    .map((file) => readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** The licences of the packages that the bundled files, given from `root`, belong to. */
export function licenceNotices(root: string, files: string[]): string {
  const folders = new Set(files.flatMap((file) => file.match(PACKAGE_FOLDER) ?? []));
  const notices = [...folders].map((folder) => notice(join(root, folder))).sort();
  return `${["The files in this folder include these packages.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
