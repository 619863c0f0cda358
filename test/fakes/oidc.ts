import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { listen, sendJson } from "../support/server.ts";

const REQUEST_TOKEN = "job-request-token-41c7";
const PUSH = {
  repository: "acme/desk",
  repository_id: "101",
  repository_owner_id: "7",
  event_name: "push",
  ref: "refs/heads/main",
  ref_protected: "false",
  head_ref: "",
  base_ref: "",
  sha: "e5".repeat(20),
};

export const PULL_REQUEST = { event_name: "pull_request", ref: "refs/pull/7/merge", head_ref: "fix", base_ref: "main" };

/** GitHub's OIDC issuer, and the endpoint at which a job with `env` asks for its token. */
export async function startOidc() {
  const { publicKey, privateKey } = await generateKeyPair("RS256");
  const jwk = { ...(await exportJWK(publicKey)), kid: "k1", alg: "RS256", use: "sig" };
  const state = { isDown: false, keyRequests: 0, job: {} };

  /** By default for a push to main in the repository 101 of the owner 7. */
  function sign(aud, claims = {}, { key = privateKey, alg = "RS256" } = {}) {
    const now = Math.floor(Date.now() / 1000);
    const standard = { iss: url, aud, iat: now, nbf: now - 600, exp: now + 300, jti: crypto.randomUUID() };
    return new SignJWT({ ...standard, ...PUSH, ...claims }).setProtectedHeader({ alg, kid: "k1" }).sign(key);
  }

  const { url, close } = await listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    if (state.isDown) return sendJson(response, 502, {});
    if (pathname === "/.well-known/jwks") {
      state.keyRequests++;
      return sendJson(response, 200, { keys: [jwk] });
    }
    if (pathname !== "/token") return sendJson(response, 404, {});
    if (request.headers.authorization !== `Bearer ${REQUEST_TOKEN}`) return sendJson(response, 401, {});
    sendJson(response, 200, {
      value: await sign(searchParams.get("audience") ?? "https://github.com/acme", state.job),
    });
  });
  const env = {
    ACTIONS_ID_TOKEN_REQUEST_URL: `${url}/token?api-version=2.0`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: REQUEST_TOKEN,
  };
  return { url, close, sign, state, env, jwk };
}
