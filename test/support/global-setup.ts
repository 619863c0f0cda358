import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeBundledPages } from "../../scripts/browser-code.ts";

/** Gives the test run one folder for its builds and projects, and removes it afterwards. */
export default function setup() {
  // Each kind of test calls this, and they share the first one's folder.
  if (process.env.TEST_SCRATCH) return () => {};
  // So that the pages under test have the browser code as it is now.
  writeBundledPages();
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), "tableread-test-")));
  process.env.TEST_SCRATCH = scratch;
  return () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
