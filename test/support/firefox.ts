// Drives Firefox over WebDriver BiDi. Playwright can drive only its own build of Firefox.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, onTestFinished, vi } from "vitest";
import { spawnProgram } from "./cli.ts";
import { makeProject } from "./project.ts";

const NAMES = ["firefox-esr", "firefox"];
const MISSING = `Firefox is not on the PATH (${NAMES.join(", ")}).`;

/** No telemetry, no updates and no background requests. */
const PREFERENCES = {
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.newtabpage.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
};
const KEYS = { Enter: "\uE007", Tab: "\uE004" };

const folders = (process.env.PATH ?? "").split(delimiter);
const executable = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);

/** Tests that may call `openInFirefox`. Without Firefox they skip and say so, unless TABLEREAD_REQUIRE_BROWSER is set. */
export function inFirefox(title: string, define: () => void): void {
  if (!executable) {
    if (process.env.TABLEREAD_REQUIRE_BROWSER) throw new Error(MISSING);
    process.stderr.write(`SKIPPED "${title}": ${MISSING} Install firefox-esr to run these tests.\n`);
  }
  describe.skipIf(!executable)(title, define);
}

/** Starts Firefox until the test ends. `errors` collects what the page throws. */
async function connect() {
  const preferences = Object.entries(PREFERENCES).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`);
  const profile = makeProject({ "user.js": preferences.join("") });
  const flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"];
  const { child, output } = spawnProgram(executable, flags, { env: { HOME: profile, MOZ_CRASHREPORTER_DISABLE: "1" } });
  const exited = once(child, "exit");
  onTestFinished(async () => void (child.kill() && (await exited)));
  const address = await vi.waitUntil(() => /listening on (ws:\S+)/.exec(output.stderr)?.[1], 90_000);
  const socket = new WebSocket(`${address}/session`);
  await once(socket, "open");

  const [asked, errors] = [[], []];
  socket.addEventListener("message", ({ data }) => {
    const { type, id, result, message, params } = JSON.parse(data);
    if (type === "success") asked[id].resolve(result);
    else if (type === "error") asked[id].reject(new Error(message));
    else if (params.level === "error") errors.push(params.text);
  });
  function send(method, params) {
    const id = asked.push(Promise.withResolvers()) - 1;
    socket.send(JSON.stringify({ id, method, params }));
    return asked[id].promise;
  }
  await send("session.new", { capabilities: {} });
  await send("session.subscribe", { events: ["log.entryAdded"] });
  return { send, errors };
}

/** Opens a page, and gives the ways to read it and to use a real mouse and keyboard on it. */
export async function openInFirefox(url: string) {
  const { send, errors } = await connect();
  const { context } = await send("browsingContext.create", { type: "tab" });
  await send("browsingContext.navigate", { context, url, wait: "complete" });

  async function evaluate(expression: string) {
    const answer = await send("script.evaluate", { expression, target: { context }, awaitPromise: true });
    if (answer.type === "exception") throw new Error(answer.exceptionDetails.text);
    return answer.result;
  }
  const visible = (selector) =>
    `[...document.querySelectorAll(${JSON.stringify(selector)})].filter((one) => one.checkVisibility())`;
  const perform = (type, actions) => send("input.performActions", { context, actions: [{ type, id: type, actions }] });

  return {
    errors,
    send: (method, params) => send(method, { context, ...params }),
    /** The text of each element that matches and is on show. */
    texts: async (selector: string) =>
      (await evaluate(`${visible(selector)}.map((one) => one.textContent.trim())`)).value.map(({ value }) => value),
    async click(selector: string) {
      const { sharedId } = await evaluate(`${visible(selector)}[0]`);
      const origin = { type: "element", element: { sharedId } };
      const buttons = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
      await perform("pointer", [{ type: "pointerMove", x: 0, y: 0, origin }, ...buttons]);
    },
    press: (...keys: string[]) =>
      perform(
        "key",
        keys.flatMap((key) => ["keyDown", "keyUp"].map((type) => ({ type, value: KEYS[key] ?? key }))),
      ),
  };
}
