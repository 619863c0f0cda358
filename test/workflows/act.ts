import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { fromCondaForge } from "../../bin/conda-forge.js";
import { REPOSITORY, TOKENS } from "../fakes/github.ts";
import { builtPackage, spawnProgram } from "../support/cli.ts";
import { REPOSITORY as CHECKOUT, makeProject } from "../support/project.ts";

const STAND_INS = join(import.meta.dirname, "stand-ins");

/** Runs workflows on this machine with act, which reads them as GitHub's runner does. Every action is a local folder. */
export function workflowRunner({ github, repository }) {
  const act = fromCondaForge("act", "act", "Fetching act from conda-forge, this once.") ?? "act";
  const action = makeProject();
  cpSync(builtPackage(), action, { recursive: true });
  cpSync(join(CHECKOUT, "action.yml"), join(action, "action.yml"));
  const actions = {
    "OWNER/tableread@v0": action,
    "actions/checkout@v7": join(STAND_INS, "checkout"),
    "actions/upload-artifact@v6": join(STAND_INS, "upload-artifact"),
    "actions/cache@v5": join(STAND_INS, "cache"),
  };
  const ownCache = makeProject();
  let runId = 0;

  /** Without `cacheEnv` the job gets act's own cache server, which speaks the protocol of GitHub Enterprise Server. */
  return async function runWorkflow(workflow, event, cacheEnv) {
    const [home, artifacts] = [makeProject({ "event.json": JSON.stringify(event.payload) }), makeProject()];
    const env = {
      GITHUB_API_URL: github.apiUrl,
      GITHUB_REPOSITORY: REPOSITORY,
      GITHUB_REF: event.ref,
      SHA_REF: event.sha,
      GITHUB_RUN_ID: ++runId,
      STAND_IN_REPOSITORY: repository,
      STAND_IN_ARTIFACTS: artifacts,
      STAND_IN_LIBRARY: pathToFileURL(join(CHECKOUT, "node_modules/@actions/cache/lib/cache.js")),
      ...cacheEnv,
    };
    const each = (flag, values) => Object.entries(values).map(([name, value]) => `${flag}=${name}=${value}`);
    const args = [
      ...[event.name, "--workflows", workflow, "--eventpath", join(home, "event.json")],
      ...["--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-", "--action-offline-mode"],
      ...["--no-skip-checkout", "--cache-server-addr=127.0.0.1", "--artifact-server-addr=127.0.0.1"],
      cacheEnv ? "--no-cache-server" : `--cache-server-path=${ownCache}`,
      ...each("--local-repository", actions),
      ...each("--secret", { GITHUB_TOKEN: TOKENS.workflow }),
      ...each("--env", env),
    ];
    const { code, stdout, stderr } = await spawnProgram(act, args, {
      cwd: repository,
      env: { HOME: home, ACT_DISABLE_VERSION_CHECK: "1" },
    }).finished;
    return { code, log: stdout + stderr, artifacts: readdirSync(artifacts, { recursive: true }).sort() };
  };
}
