import { statSync } from "node:fs";
import { join } from "node:path";
import { RunStore } from "../worker/run/store.ts";
import { databasesIn } from "./merge-history.ts";
import { SqliteStorage } from "./sqlite-storage.ts";

/**
 * The sizes of the files that are packed. A smaller one is packed already, since the empty tables take more. A larger
 * one would be slow to read, because a packed run is read whole.
 */
const FILE_BYTES = { from: 50_000, until: 4_000_000 };
/** A folder from an earlier release is packed over several commands, so that none waits long. */
const PACKED_AT_ONCE = 20;

/** Packs the runs in a folder that are over, apart from the `latest`, which are the likeliest to be read or retried. */
export function packEarlierRuns(folder: string, latest: string[]): void {
  let packed = 0;
  for (const name of databasesIn(folder)) {
    const size = statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
    if (size < FILE_BYTES.from || size > FILE_BYTES.until || latest.some((id) => name === `${id}.sqlite`)) continue;
    if (tryToPack(join(folder, name)) && ++packed === PACKED_AT_ONCE) return;
  }
}

function tryToPack(file: string): boolean {
  const storage = new SqliteStorage(file, async () => {});
  try {
    return storage.packIf(() => new RunStore(storage).record?.summary !== undefined);
  } catch {
    // It is open elsewhere, damaged or from a newer release, or the disk is full. It stays as it is, for another time.
    return false;
  } finally {
    storage.close();
  }
}
