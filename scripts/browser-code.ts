// Bundles the code that runs in a browser.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { buildSync } from "esbuild";

const ROOT = resolve(import.meta.dirname, "..");

/** The pages' script and style sheet. It is committed, so that whatever bundles the Worker or the command finds it. */
export const BUNDLED_PAGES = resolve(ROOT, "report/html/bundled.json");

function bundleForBrowser(entry: string): string {
  const { outputFiles } = buildSync({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    tsconfig: "tsconfig.browser.json",
    bundle: true,
    minify: true,
    target: "es2024",
    legalComments: "none",
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}

function bundlePages(): string {
  const script = bundleForBrowser("report/html/browser/main.ts");
  const style = bundleForBrowser("report/html/browser/styles/index.css");
  return `${JSON.stringify({ script, style }, null, 2)}\n`;
}

export function pagesAreBundled(): boolean {
  return existsSync(BUNDLED_PAGES) && readFileSync(BUNDLED_PAGES, "utf8") === bundlePages();
}

/** Leaves a fresh file alone, since another process may be reading it. */
export function writeBundledPages(): void {
  if (!pagesAreBundled()) writeFileSync(BUNDLED_PAGES, bundlePages());
}
