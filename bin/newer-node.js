import { spawn } from "node:child_process";
import { fromCondaForge } from "./conda-forge.js";
import { exitCodeOf } from "./foreground.js";

/** Runs this process's command again on Node 24, and ends as it does. */
export async function relaunch() {
  const problem = `Tableread needs Node 22.19 or later, and this is Node ${process.versions.node}.`;
  const node = process.env.TABLEREAD_RELAUNCHED
    ? undefined
    : fromCondaForge("nodejs=24", "node", `${problem} Fetching Node 24 from conda-forge, this once.`);
  if (!node) {
    console.error(`${problem} Install Node 24 from https://nodejs.org/en/download, or with \`nvm install 24\`.`);
    process.exit(2);
  }
  console.error(`Node ${process.versions.node} is too old for Tableread: using ${node}`);
  // PATH stays as it is, so that the agent under test runs on its team's own Node.
  const child = spawn(node, process.argv.slice(1), {
    env: { ...process.env, TABLEREAD_RELAUNCHED: "1" },
    stdio: ["inherit", "inherit", "inherit", "ipc"],
  });
  process.exitCode = await exitCodeOf(child);
}
