// The process that moves the history to and from the Actions cache. Its arguments are `restore` or `save`, the chain's
// name, the folder's path from the workspace, and an empty folder to work in. It exits with 1 if it gave up.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { restoreCache, saveCache } from "@actions/cache";
import { warning } from "@actions/core";
import { mergeDataFolder } from "../../client/project/data-folder.ts";
import { tryParseJson } from "../../core/util/json.ts";
import { Chain, type HistoryCache, type Manifest, manifest } from "./chain.ts";

const MANIFEST_FILE = "cache.json";
/** A lookup takes under a second. In an outage the library would retry each of them for half a minute or more. */
const LOOKUP_SECONDS = 20;

const [direction, name = "", path = "", scratch = ""] = process.argv.slice(2);
const workspace = process.cwd();
const folder = resolve(path);
// Entries are shared only between jobs that spell the path alike, so this is how a workflow's own cache step would.
const paths = [path.replace(/[[*?]/g, "[$&]")];

function manifestIn(directory: string): Manifest {
  const file = join(directory, MANIFEST_FILE);
  return (existsSync(file) && manifest.safeParse(tryParseJson(readFileSync(file, "utf8"))).data) || { held: [] };
}

function writeManifest(contents: Manifest): void {
  if (existsSync(folder)) writeFileSync(join(folder, MANIFEST_FILE), JSON.stringify(contents));
}

/** The library leaves connections open, and cannot be stopped. */
function exit(succeeded: boolean): void {
  process.stdout.write("", () => process.exit(succeeded ? 0 : 1));
}

const cache: HistoryCache = {
  find([first = "", ...others]) {
    const deadline = setTimeout(() => {
      warning(`The cache service did not answer within ${LOOKUP_SECONDS} s.`);
      exit(false);
    }, LOOKUP_SECONDS * 1000);
    return restoreCache(paths, first, [first, ...others], { lookupOnly: true }).finally(() => clearTimeout(deadline));
  },

  async merge(key) {
    // The library unpacks into the workspace, where it would overwrite the job's own history.
    const unpacked = mkdtempSync(join(scratch, "entry-"));
    process.env.GITHUB_WORKSPACE = unpacked;
    try {
      if (!(await restoreCache(paths, key))) return undefined;
      await mergeDataFolder(folder, join(unpacked, path));
      return manifestIn(join(unpacked, path));
    } catch (error) {
      warning(
        `The history in the cache entry ${key} could not be read: ${error instanceof Error ? error.message : error}`,
      );
      return undefined;
    } finally {
      rmSync(unpacked, { recursive: true, force: true, maxRetries: 3 });
    }
  },

  async save(key, contents) {
    process.env.GITHUB_WORKSPACE = workspace;
    writeManifest(contents);
    return (await saveCache(paths, key)) !== -1;
  },
};

// A manifest that was in the folder before this job's restore may be about entries that have since been deleted.
const chain = new Chain(cache, name, direction === "save" ? manifestIn(folder) : undefined);
const succeeded = direction === "save" ? await chain.save() : await chain.restore().then(() => true);
writeManifest(chain.manifest);
exit(succeeded);
