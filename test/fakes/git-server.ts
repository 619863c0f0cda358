import { spawnSync } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { git } from "../support/git.ts";
import { listen } from "../support/server.ts";

/** The header with which git signs in to GitHub. */
export const basicHeader = (token) => `basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`;

/** Serves a repository as GitHub serves a private one: over HTTP, and only to the holder of `token`. */
export async function startGitServer(repository: string, token: string) {
  git(repository, "config", "uploadpack.allowFilter", "true");
  git(repository, "config", "uploadpack.allowAnySHA1InWant", "true");
  /** The Authorization headers of each request. */
  const authorizations: string[][] = [];
  const state = { movedTo: "" };
  const server = await listen(async (request, response) => {
    const sent = request.headersDistinct.authorization ?? [];
    authorizations.push(sent);
    const refuse = (status, message, headers = {}) =>
      response.writeHead(status, { "content-type": "text/plain", ...headers }).end(message);
    if (sent.length > 1) return refuse(400, 'Duplicate header: "Authorization"');
    if (sent.length === 0) return refuse(401, "Repository not found.", { "www-authenticate": 'Basic realm="GitHub"' });
    if (sent[0] !== basicHeader(token)) return refuse(403, "Write access to repository not granted.");
    if (state.movedTo) return refuse(301, "Moved", { location: state.movedTo + request.url });

    const { pathname, search } = new URL(request.url, server.url);
    const { stdout } = spawnSync("git", ["http-backend"], {
      input: await buffer(request),
      env: {
        PATH: process.env.PATH,
        GIT_PROJECT_ROOT: repository,
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROTOCOL: request.headers["git-protocol"],
        PATH_INFO: pathname.replace(/^\/[^/]+\/[^/]+/, ""),
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers["content-type"],
        HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      },
    });
    const end = stdout.indexOf("\r\n\r\n");
    const lines = stdout.subarray(0, end).toString().split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
    response.writeHead(Number.parseInt(Status, 10), headers).end(stdout.subarray(end + 4));
  });
  return Object.assign(state, server, { authorizations });
}
