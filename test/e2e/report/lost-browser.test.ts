import { once } from "node:events";
import { readdirSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { Hono } from "hono";
import { expect, test } from "vitest";
import { startViewer } from "../../../embedded/viewer.ts";
import { DARK, expectAccessible, inBrowser, openPage, PHONE } from "../../support/browser.ts";
import { serving } from "../../support/hosts.ts";
import { meteredWorker } from "../../support/plan-limits.ts";
import { makeProject } from "../../support/project.ts";

const { worker, withinPlan } = meteredWorker();
const AS_BROWSER = { accept: "text/html,application/xhtml+xml,*/*;q=0.8" };

async function answerTo(path, headers, method = "GET") {
  const response = await fetch(worker.url + path, { headers, method });
  await response.arrayBuffer();
  return [response.status, response.headers.get("content-type").split(";")[0]];
}

test.each([
  ["/", 200],
  ["/run/0123", 404],
  ["/runs", 404],
  ["/runs/", 404],
  ["/runs/0123", 403],
  ["/history/", 404],
  ["/index.html", 404],
])("a browser at the Worker's %s gets a page", (path, status) =>
  withinPlan(async () => expect(await answerTo(path, AS_BROWSER)).toEqual([status, "text/html"])),
);

test("the front Worker leaves that page to an object", async () => {
  const { peaks } = await withinPlan(() => answerTo("/", AS_BROWSER));
  expect(peaks.objectCalls).toBe(1);
  expect(peaks.frontBytes).toBeLessThan(3000);
});

test("the API's clients keep their JSON", async () => {
  const authorization = `Bearer ${worker.token}`;
  for (const [path, headers, status, method] of [
    ["/", {}, 401],
    ["/nowhere", { authorization }, 404],
    ["/nowhere", { ...AS_BROWSER, authorization }, 404],
    ["/nowhere", AS_BROWSER, 401, "POST"],
    ["/v1/test-runs", AS_BROWSER, 401],
    ["/health", AS_BROWSER, 200],
  ])
    expect(await answerTo(path, headers, method), path).toEqual([status, "application/json"]);
});

async function emptyViewer() {
  const folder = makeProject();
  const routes = new Hono().post("/notes", async ({ req, text }) => text(`got ${await req.text()}`));
  const options = { directory: join(folder, ".tableread"), config: "tableread.yaml", report: console.error };
  const navigation = [{ label: "Notes", href: "/notes" }];
  return { folder, ...(await serving(startViewer({ ...options, routes, navigation }))) };
}

test("a viewer's further routes take any method, behind the check of the host, and nothing is stored", async () => {
  const { origin, folder } = await emptyViewer();
  expect(await (await fetch(`${origin}/notes`, { method: "POST", body: "this" })).text()).toBe("got this");
  const [refused] = await once(
    get(`${origin}/notes`, { method: "POST", headers: { host: "rebound.test" } }),
    "response",
  );
  expect(refused.resume().statusCode).toBe(403);
  expect((await fetch(`${origin}/history`)).status).toBe(200);
  expect((await fetch(`${origin}/runs/${"0".repeat(20)}`)).status).toBe(404);
  expect(readdirSync(folder)).toEqual([]);
});

inBrowser("the pages that only say something", () => {
  test.each([
    ["/", "This is a Tableread Worker", {}],
    ["/run/0123", "Not found", { ...PHONE, ...DARK }],
    ["/runs/0123", "This link does not open the page", PHONE],
  ])("the Worker's %s says how to get a link", async (path, title, options) => {
    const page = await openPage(worker.url + path, options);
    expect(await page.locator("h1").innerText()).toBe(title);
    expect(await page.locator("code").innerText()).toBe("tableread view");
    await expectAccessible(page);
  });

  test("from a viewer's unknown page, the keyboard leads to the history, which has no runs yet", async () => {
    const page = await openPage(`${(await emptyViewer()).origin}/runz`, { ...PHONE, ...DARK });
    expect(await page.getByRole("navigation").getByRole("link").allInnerTexts()).toEqual(["Notes", "History"]);
    await expectAccessible(page);
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await page.getByRole("heading", { name: "No runs yet" }).waitFor();
    expect(await page.locator("[aria-current]").innerText()).toBe("History");
    await expectAccessible(page);
  });
});
