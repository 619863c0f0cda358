import { ClientError } from "../client/client-error.ts";
import { estimateSuite } from "../client/estimate.ts";
import type { RunListener, RunOptions } from "../client/options.ts";
import { prepareSuite } from "../client/prepare.ts";
import { workingTree } from "../client/revision.ts";
import { digest } from "../core/util/digest.ts";
import { canonicalJson } from "../core/util/json.ts";

const LIFETIME_MINUTES = 15;
const MOST_PENDING = 100;

/** Work that costs money, ready to start. */
export interface Proposal {
  runs: RunOptions[];
  /** What the user should see beside the estimate. */
  shown?: object;
  start(listener: RunListener): Promise<object>;
}

interface Pending extends Proposal {
  request: string;
  files: string;
  expiresAt: number;
}

/** One-time tokens, each good for the very request and files that were estimated. */
export class Confirmations {
  readonly #pending = new Map<string, Pending>();

  async offer(request: object, proposal: Proposal): Promise<object> {
    const files = await digestOfFiles(proposal.runs);
    const estimates = await Promise.all(
      proposal.runs.map(async (run) => ({ version: run.version, ...(await estimateSuite(run)) })),
    );
    const token = crypto.randomUUID();
    const expiresAt = Date.now() + LIFETIME_MINUTES * 60_000;
    this.#pending.set(token, { ...proposal, request: canonicalJson(request), files, expiresAt });
    for (const old of [...this.#pending.keys()].slice(0, -MOST_PENDING)) this.#pending.delete(old);
    const next = `Nothing has been played. Show the user this estimate. If they agree, call again within ${LIFETIME_MINUTES} minutes, with the same arguments and this "confirm".`;
    return { needs_confirmation: true, confirm: token, next, estimates, ...proposal.shown };
  }

  async redeem(token: string, request: object): Promise<Proposal> {
    const refusal = (why: string) => new ClientError(`${why} Call again without "confirm" for a new estimate.`);
    const pending = this.#pending.get(token);
    this.#pending.delete(token);
    if (!pending || pending.expiresAt < Date.now()) throw refusal("This confirmation is unknown, used or too old.");
    if (pending.request !== canonicalJson(request)) throw refusal("This confirmation was for other arguments.");
    if (pending.files !== (await digestOfFiles(pending.runs))) throw refusal("Files have changed since the estimate.");
    return pending;
  }
}

/** All that the runs read, and the git tree for the code of an agent that is started from the checkout. */
async function digestOfFiles(runs: RunOptions[]): Promise<string> {
  const suites = runs.map((run) => prepareSuite(run));
  const tree = suites[0] && (await workingTree(suites[0].project.root));
  const read = suites.map(({ files, baselineFiles, environment }) => ({ files, baselineFiles, environment }));
  return digest(canonicalJson({ tree, read }));
}
