// Plain JavaScript with no dependencies: this runs on an old Node, and before anything is installed.
import module from "node:module";

function isSupported(version) {
  const [major, minor] = version.split(".").map(Number);
  return major > 22 || (major === 22 && minor >= 19);
}

/** Node 22 announces that `node:sqlite` is experimental, which a user can do nothing about. */
function hideSqliteWarning() {
  const { emitWarning } = process;
  process.emitWarning = (warning, ...rest) => {
    if (!String(warning).startsWith("SQLite is an experimental feature")) emitWarning(warning, ...rest);
  };
}

/** A launcher that is killed outright cannot pass the signal on, but its channel to us closes. */
function endWithLauncher() {
  delete process.env.TABLEREAD_RELAUNCHED;
  process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
  process.channel.unref();
}

/** Calls `main`, or on a Node that is too old runs the whole command again on a newer one. */
export async function launch(main) {
  if (!isSupported(process.versions.node)) {
    const { relaunch } = await import("./newer-node.js");
    return relaunch();
  }
  if (process.env.TABLEREAD_RELAUNCHED) endWithLauncher();
  module.enableCompileCache();
  hideSqliteWarning();
  return main();
}
