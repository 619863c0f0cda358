// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

import { randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { listen, readJson, sendJson } from "../support/server.ts";

const SERVICE = "/twirp/github.actions.results.api.v1.CacheService/";

/**
 * The Actions cache: its Twirp service, and the blob store that entries go to.
 * An entry belongs to the ref that saved it, is found only once its upload is final, and can never be replaced.
 */
export async function startActionsCache() {
  /** Each job's token gives the refs that it may read, in order. It may write only to the first. */
  const scopes = new Map();
  const cache = {
    /** Oldest first. One that is not `final` only reserves its key. */
    entries: [],
    /** The operations that fail: a method of the service, `upload` or `download`. */
    failing: new Set(),
    /** Awaited before each operation, with the entry if it is about one. */
    onRequest: async (_operation, _entry) => {},
    /** The variables that the runner gives to the actions of a job for this event. */
    envFor({ ref, payload }) {
      const token = randomUUID();
      const base = payload.pull_request && `refs/heads/${payload.pull_request.base.ref}`;
      scopes.set(token, [ref, base, "refs/heads/main"].filter(Boolean));
      return { ACTIONS_CACHE_SERVICE_V2: "true", ACTIONS_RESULTS_URL: `${server.url}/`, ACTIONS_RUNTIME_TOKEN: token };
    },
    close: () => server.close(),
  };

  const blobUrl = ({ id }) => `${server.url}/account/container/${id}?sig=${id}`;
  const entryOf = ({ key, version }, [scope]) =>
    cache.entries.find((entry) => entry.key === key && entry.version === version && entry.scope === scope);
  const refusal = (status, code, msg) => [status, { code, msg }];

  const methods = {
    CreateCacheEntry(request, refs) {
      if (entryOf(request, refs))
        return refusal(409, "already_exists", "cache entry with the same key, version, and scope already exists");
      const entry = { id: randomUUID(), key: request.key, version: request.version, scope: refs[0], final: false };
      cache.entries.push(entry);
      return [200, { ok: true, signed_upload_url: blobUrl(entry) }];
    },
    FinalizeCacheEntryUpload(request, refs) {
      const entry = entryOf(request, refs);
      if (!entry?.bytes || entry.final) return refusal(404, "not_found", "cache entry not found");
      if (entry.bytes.length !== Number(request.size_bytes)) return refusal(400, "invalid_argument", "wrong size");
      entry.final = true;
      cache.entries.push(...cache.entries.splice(cache.entries.indexOf(entry), 1));
      return [200, { ok: true, entry_id: String(cache.entries.length) }];
    },
    GetCacheEntryDownloadURL({ key, restore_keys = [], version }, refs) {
      for (const scope of refs) {
        const visible = cache.entries.filter((it) => it.final && it.scope === scope && it.version === version);
        for (const wanted of [key, ...restore_keys]) {
          const entry = visible.find((it) => it.key === wanted) ?? visible.findLast((it) => it.key.startsWith(wanted));
          if (entry) return [200, { ok: true, signed_download_url: blobUrl(entry), matched_key: entry.key }];
        }
      }
      return [200, { ok: false, signed_download_url: "", matched_key: "" }];
    },
  };

  async function serveMethod(request, response, method) {
    const refs = scopes.get(request.headers.authorization?.replace("Bearer ", ""));
    const body = await readJson(request);
    if (!refs) return sendJson(response, ...refusal(401, "unauthenticated", "invalid token"));
    if (!body.version || !/^[^,]{1,512}$/.test(body.key ?? ""))
      return sendJson(response, ...refusal(400, "invalid_argument", "invalid key or version"));
    // Keys have no case, and the caches of `act` and Gitea answer with them in lower case.
    body.key = body.key.toLowerCase();
    body.restore_keys = body.restore_keys?.map((key) => key.toLowerCase());
    await cache.onRequest(method, entryOf(body, refs));
    // The client gives up on a rate limit at once, where it would spend half a minute on a 5xx.
    if (cache.failing.has(method))
      return sendJson(response, ...refusal(429, "resource_exhausted", "too many requests"));
    sendJson(response, ...methods[method](body, refs));
  }

  async function serveBlob(request, response, signature) {
    const entry = cache.entries.find(({ id }) => id === signature);
    const operation = request.method === "PUT" ? "upload" : "download";
    const bytes = await buffer(request);
    await cache.onRequest(operation, entry);
    if (!entry || cache.failing.has(operation)) return response.writeHead(403).end();
    if (operation === "download")
      return response.writeHead(200, { "content-length": entry.bytes.length }).end(entry.bytes);
    if (entry.final || request.headers["x-ms-blob-type"] !== "BlockBlob") return response.writeHead(400).end();
    entry.bytes = bytes;
    response.writeHead(201).end();
  }

  const server = await listen((request, response) => {
    const { pathname, searchParams } = new URL(request.url, server.url);
    return pathname.startsWith(SERVICE)
      ? serveMethod(request, response, pathname.slice(SERVICE.length))
      : serveBlob(request, response, searchParams.get("sig"));
  });
  return cache;
}
