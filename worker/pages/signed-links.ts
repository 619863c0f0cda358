import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { timingSafeEqual } from "hono/utils/buffer";
import type { HistoryLink } from "../../core/types/links.ts";
import type { Settings } from "../host.ts";
import { HttpError } from "../http-error.ts";
import { secretKeyOf } from "../storage/sealing.ts";
import { type HistoryScope, historyPath, type PageAccess, runPath } from "./access.ts";

const DAY_SECONDS = 86_400;
const RUN_LINK_DAYS = 30;
/** A history link is short-lived because it opens every run of a config, future ones included. */
const HISTORY_LINK_SECONDS = DAY_SECONDS;
const SIGNATURE_LENGTH = 32;

type Subject = ["run", runId: string] | ["history", project: string, config: string];

const now = () => Math.floor(Date.now() / 1000);
const isoTime = (seconds: number) => new Date(seconds * 1000).toISOString();

/** A link's `key`: when it expires, and a signature over that and what it opens. */
export function keyFor(secretKey: string, subject: Subject, expires: number): string {
  const message = utf8ToBytes(JSON.stringify(["page link", ...subject, expires]));
  return `${expires}-${bytesToHex(hmac(sha256, utf8ToBytes(secretKey), message)).slice(0, SIGNATURE_LENGTH)}`;
}

/** A signed link to a run's page. It expires at the end of a day, so that reading a run twice gives the same result. */
export function signedRunUrl({ secretKey, servesNoPages }: Settings, origin: string, runId: string): string | null {
  if (!secretKey || servesNoPages) return null;
  const expires = (Math.floor(now() / DAY_SECONDS) + 1 + RUN_LINK_DAYS) * DAY_SECONDS;
  return origin + runPath(runId, keyFor(secretKey, ["run", runId], expires));
}

/** A signed link to the history of a project's config. */
export function signedHistoryLink(settings: Settings, origin: string, { project, config }: HistoryScope): HistoryLink {
  const expires = now() + HISTORY_LINK_SECONDS;
  const key = keyFor(secretKeyOf(settings), ["history", project, config], expires);
  return { url: origin + historyPath({ project, config, key }), expires_at: isoTime(expires) };
}

/** Lets in anyone who has a signed link. The links on a page expire with the one that opened it. */
export function signedAccess(settings: Settings): PageAccess {
  async function expiryOf(subject: Subject, key = ""): Promise<number> {
    const expires = Number.parseInt(key, 10);
    if (!(await timingSafeEqual(key, keyFor(secretKeyOf(settings), subject, expires))))
      throw new HttpError(
        403,
        "This link is not valid. Check that all of it was copied, or get a new one with `tableread view`.",
      );
    if (expires <= now())
      throw new HttpError(410, `This link expired at ${isoTime(expires)}. Get a new one with \`tableread view\`.`);
    return expires;
  }
  const runUrlsUntil = (expires: number) => (runId: string) =>
    runPath(runId, keyFor(secretKeyOf(settings), ["run", runId], expires));

  return {
    async toRun(context, runId) {
      return { runUrl: runUrlsUntil(await expiryOf(["run", runId], context.req.query("key"))) };
    },
    async toHistory(context) {
      const { project = "", config = "", key } = context.req.query();
      const runUrl = runUrlsUntil(await expiryOf(["history", project, config], key));
      return { project, config, runUrl, historyUrl: (query) => historyPath({ project, config, ...query, key }) };
    },
  };
}
