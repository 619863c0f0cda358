import { unlinkSync } from "node:fs";

/** Removes a file if it is there. Returns false if it is open elsewhere, which on Windows keeps it from being removed. */
export function removeUnlessOpen(file: string): boolean {
  try {
    unlinkSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // Windows gives EPERM for a file that is mapped into memory, or that another process is removing.
    if (code === "EBUSY" || (code === "EPERM" && process.platform === "win32")) return false;
    if (code !== "ENOENT") throw error;
  }
  return true;
}
