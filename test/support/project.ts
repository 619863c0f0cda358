import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

type Files = Record<string, string | Uint8Array>;

export const REPOSITORY = resolve(import.meta.dirname, "../..");

/** The folder that is removed when the test run ends. */
export function scratch(): string {
  const folder = process.env.TEST_SCRATCH;
  if (!folder) throw new Error("TEST_SCRATCH is not set: run this through vitest");
  return folder;
}

/** A temporary folder that holds `files`. */
export function makeProject(files: Files = {}): string {
  const directory = mkdtempSync(join(scratch(), "project-"));
  writeFiles(directory, files);
  return directory;
}

export function writeFiles(directory: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
}

/** Another path to a folder. On Windows it is a junction, which needs no privilege. */
export function linkTo(folder: string): string {
  const link = join(makeProject(), "link");
  symlinkSync(folder, link, "junction");
  return link;
}
