import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { regradeRun } from "../../../client/runs/rerun.ts";
import { servePages } from "../../../client/runs/view.ts";
import { trialUrl } from "../../../core/types/links.ts";
import { renderOfflineReport } from "../../../report/html/index.tsx";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { judgeAnswer, startModel } from "../../fakes/model.ts";
import { DARK, expectAccessible, inBrowser, openPage, PHONE } from "../../support/browser.ts";
import { builtPackage, spawnProgram } from "../../support/cli.ts";
import { commit, git } from "../../support/git.ts";
import { httpConfig, onBothHosts, play, serving } from "../../support/hosts.ts";
import { IS_WINDOWS } from "../../support/platform.ts";
import { makeProject } from "../../support/project.ts";
import { reword } from "../../support/reword.ts";

const LONG_ENOUGH = 120_000;
const PRICE = new Intl.NumberFormat("he-IL", { style: "currency", currency: "ILS" }).format(70);
const ARABIC = "K7-22 هو رقم حجزك، والمقعد 12-AB جاهز.";
const PRICES = `## Prices

| Boat | Seats | Launches from | Equipment that is included | Price |
| --- | :-: | --- | --- | --: |
| Single | 1 | Northernmost pier | Paddle, buoyancy aid | $35 |
| Double | 2 | Southernmost pier | Paddles, buoyancy aids | **$70** |

1. Book with [the form](https://hire.test/book), or <b>call</b> us.
2. Pay with:

\`\`\`sh
kayak pay --booking K7
\`\`\``;

const SCENARIOS = {
  prices: {
    script: [
      "What does it cost?",
      { caller: "Two seats.", expect: { tool_called: { name: "reserve", with: { seats: 2 } } } },
    ],
    assertions: [{ transcript_contains: "$70" }],
  },
  arabic: {
    description: "يؤكد الحجز برقم K7-22.",
    script: ["أريد حجز قارب."],
    assertions: [{ transcript_excludes: "12-AB جاهز" }],
  },
  hangs: { script: ["Hours?", "Are you there?"], assertions: [{ transcript_contains: "nine" }] },
  judged: { script: ["What does it cost?"], assertions: [{ rubric: "Gives the price of a double" }] },
  refused: { script: ["Hours?", "Who are you?"], assertions: [{ transcript_contains: "nine" }] },
  reworded: { script: ["Hours?"], assertions: "none" },
};
const NAMES = Object.keys(SCENARIOS);

/** An agent that rewords every answer. Once broken, it reserves too much, says too much, hangs and is not found. */
function answerTo(message: string, isBroken: boolean) {
  if (message === "What does it cost?") {
    const result = '{"boats":[{"kind":"double","price":70.00}],"owner":"\\u05d3\\u05e0\\u05d4"}';
    return {
      reply: `${reword("Here they are.")}\n\n${PRICES}`,
      tool_calls: [{ name: "search", arguments: {}, result }],
    };
  }
  if (message === "Two seats.") {
    return { reply: reword("Reserved."), tool_calls: [{ name: "reserve", arguments: { seats: isBroken ? 20 : 2 } }] };
  }
  if (message === "أريد حجز قارب.") {
    return {
      reply: [
        isBroken ? ARABIC : "K7-22 هو رقم حجزك.",
        `**המחיר** הוא ${PRICE}:\n\n- קיאק זוגי\n- שני משוטים`,
        reword(`That is ${PRICE} in all.`),
      ],
      cards: [{ title: "קיאק זוגי K7!", price: PRICE }],
      buttons: ["ادفع الآن!"],
      tool_calls: [{ name: "quote", arguments: { from: "حيفا", to: "عكا" }, result: { price: PRICE } }],
    };
  }
  if (message === "Are you there?" && isBroken) return new Promise(() => {});
  if (message === "Who are you?" && isBroken) return new Response("No such route", { status: 404 });
  return { reply: reword("We open at nine."), tool_calls: [] };
}

onBothHosts("a trial's page", (host) => {
  const servers = [];
  const pages = {};
  const addressOf = (name: string, where = "served", trial = 0) =>
    where === "served"
      ? trialUrl(pages.run, NAMES.indexOf(name), trial)
      : `${pages.file}#s-${NAMES.indexOf(name)}-t-${trial}`;

  beforeAll(async () => {
    let isBroken = false;
    const agent = await startHttpAgent(({ message }) => answerTo(message, isBroken));
    const evidence = [{ turn: 1, quote: "buoyancy aids | **$70**" }];
    const judge = await startModel((request) => judgeAnswer(request, () => ({ evidence })));
    servers.push(agent, judge);
    const models = { judge: { model: "m", base_url: judge.url } };
    const root = makeProject();
    commit(root, {
      ".gitignore": ".tableread",
      "apps/kayak/tableread.yaml": httpConfig(agent.url, { timeout_seconds: 3 }, { models, gate: { max_trials: 2 } }),
      "apps/kayak/scenarios/a.yaml": NAMES.map((name) => JSON.stringify({ scenario: name, ...SCENARIOS[name] })).join(
        "\n---\n",
      ),
    });
    const options = { cwd: join(root, "apps/kayak"), env: {}, ...host.connection() };
    expect((await play(options.cwd, options)).verdict).toBe("passed");
    git(root, "switch", "--create", "feature");
    commit(root);
    isBroken = true;
    pages.result = await play(options.cwd, { ...options, trials: 2 });
    const viewer = host.url ? undefined : await servePages({ ...options, report: console.error });
    if (viewer) servers.push(viewer);
    pages.run = viewer?.run ?? pages.result.run_url;
    writeFileSync(join(root, "report.html"), renderOfflineReport(pages.result));
    pages.file = pathToFileURL(join(root, "report.html")).href;
  }, LONG_ENOUGH);
  afterAll(() => Promise.all(servers.map((server) => server.close())));

  test("is the same served and in the offline file, but for where its links lead", async () => {
    const articlesIn = (html: string) =>
      html
        .match(/<article [^>]*class="trial".*?<\/article>/gs)
        .map((article) => article.replace(/ href="[^"]*"/g, "").replaceAll("><", ">\n<"));
    const addresses = pages.result.scenarios.flatMap(({ name, trials }) =>
      trials.map((_, at) => addressOf(name, "served", at)),
    );
    const served = await Promise.all(addresses.map(async (url) => articlesIn(await (await fetch(url)).text())[0]));
    expect(served.length).toBeGreaterThan(NAMES.length);
    expect(articlesIn(readFileSync(new URL(pages.file), "utf8"))).toEqual(served);
  });

  // The browser is given the same markup by both hosts, so the offline file is tried with one and a Worker with the other.
  const where = host.name === "embedded" ? "offline" : "served";
  const open = (name: string, options = {}) => openPage(addressOf(name, where), options);

  inBrowser(`in a browser, ${where}`, () => {
    test("names the failure and links to it and to the comparison, without script", async () => {
      const page = await open("prices", { javaScriptEnabled: false });
      const named = page.getByRole("list", { name: "What went wrong" });
      expect(await named.innerText()).toMatch(/reserve.*turn 2$/s);
      await named.getByRole("link").click();
      expect(await page.locator("[data-turn='2'] .check.failed:target").innerText()).toContain("20");
      await page.getByRole("link", { name: "Compare with a passing conversation" }).click();
      expect(await page.locator(":target").innerText()).toContain("seats");
    });

    test("names an error, and links to the turn on which it happened", async () => {
      const page = await open("refused");
      await page.getByRole("link", { name: /^The connection to the agent failed.*404/ }).click();
      expect(await page.locator("[data-turn='2'] .check.errored:target").innerText()).toContain("No such route");
    });

    test("says how long a turn waited in vain", async () => {
      const page = await open("hangs");
      expect(await page.locator("[data-turn='2']:visible > .facts").innerText()).toMatch(/no answer after 3\.\d\d s/);
    });

    test("renders Markdown and JSON, each with a switch that needs no script", async () => {
      const page = await open("judged", { javaScriptEnabled: false });
      const turn = page.locator(".chat [data-turn='1']:visible");
      expect(await turn.getByRole("row").count()).toBe(3);
      expect(await turn.getByRole("heading").count()).toBe(0);
      expect(await turn.locator("mark:visible").allInnerTexts()).toEqual(["buoyancy aids", "$70"]);
      expect(await turn.innerText()).toContain("or <b>call</b> us");
      expect(await turn.locator(".tool").innerText()).toContain('"price": 70.00\n');
      for (const one of await turn.getByLabel("Raw text").all()) await one.check();
      expect(await turn.getByRole("table").count()).toBe(0);
      expect(await turn.innerText()).toContain(PRICES);
      expect(await turn.locator(".tool").innerText()).toContain('{"boats":[{"kind"');
      expect(await turn.locator("mark:visible").innerText()).toBe("buoyancy aids | **$70");
    });

    test("lays out Arabic and Hebrew rightly", async () => {
      const page = await open("arabic");
      /** Fails unless the pieces of an element's text appear in this order from left to right. */
      async function expectOrder(selector: string, pieces: string[]) {
        const lefts = await page.locator(`.trial:visible ${selector}`).first().evaluate(leftEdges, pieces);
        expect(pieces.toSorted((a, b) => lefts[a] - lefts[b])).toEqual(pieces);
      }
      await expectOrder(".chat .agent .bubble", [".", "جاهز", "12", "AB", "هو", "K7", "22"]);
      await expectOrder(".chat .markdown p", [":", "₪", "70.00", "המחיר"]);
      await expectOrder(".chat .bubble:has-text('That is')", ["That is", "₪", "70.00", "in all"]);
      await expectOrder(".chat .card b", ["!", "K7", "קיאק"]);
      await expectOrder(".chat .card dd", ["₪", "70.00"]);
      await expectOrder(".chat .labels", ["!", "الآن", "ادفع"]);
      await expectOrder(".chat .tool dd", ["{", "from", "حيفا", "to", "عكا", "}"]);
      await expectOrder(".chat .check b", ["said", "جاهز", "12", "AB", "which"]);
      await expectOrder(".failures", ["said", "جاهز", "12", "AB", "which"]);
      await expectOrder("header > p", [".", "K7", "يؤكد"]);
      expect(await page.locator(".trial:visible").innerText()).not.toContain("\\u200");
    });

    test("is read and left with the keyboard alone", async () => {
      const page = await openPage(where === "served" ? pages.run : pages.file);
      const expectTitle = (name: string) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();
      async function press(key: string, name: string) {
        await page.keyboard.press(key);
        await expectTitle(name);
        await page.waitForLoadState();
      }
      await page.keyboard.type("/a.yaml");
      const [first, second, third] = await page.locator("a.name:visible").allInnerTexts();
      expect([first, second, third].sort()).toEqual(["arabic", "hangs", "prices"]);
      await page.locator("a.name:visible").first().focus();
      await press("Enter", first);
      expect(await page.getByRole("link", { name: "Previous failure" }).count()).toBe(0);
      await press("n", second);
      await press("n", third);
      await press("n", "refused");
      expect(await page.getByRole("link", { name: "Next failure" }).count()).toBe(0);
      await page.getByRole("link", { name: `Previous failure ${third}` }).press("Enter");
      await expectTitle(third);
      await page.waitForLoadState();
      await press("p", second);
      await page.keyboard.press("f");
      await page.locator(".check.failed:focus").waitFor();
      expect(await page.locator(".trial:visible .keys kbd").allInnerTexts()).toEqual(["f", "n", "p", "u", "r"]);
      await page.keyboard.press("u");
      await expect.poll(() => page.getByRole("searchbox").inputValue()).toBe("a.yaml");

      await page.goto(addressOf("prices", where));
      const tables = page.locator(".chat table:visible");
      await page.keyboard.press("r");
      expect(await tables.count()).toBe(0);
      await page.keyboard.press("r");
      expect(await tables.count()).toBe(1);
    });

    test.each([
      ["a desktop", {}],
      ["a dark phone", { ...PHONE, ...DARK }],
    ])(
      "is accessible on %s",
      async (_, options) => {
        const page = await open("judged", options);
        for (const name of NAMES) {
          await page.goto(addressOf(name, where));
          await expectAccessible(page);
        }
      },
      LONG_ENOUGH,
    );
  });
});

/** Runs in the page. Gives the left edge of the first occurrence of each piece of an element's text. */
function leftEdges(element: Element, pieces: string[]) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  const edges = pieces.map((piece) => {
    const node = nodes.find(({ data }) => data.includes(piece));
    const range = new Range();
    range.setStart(node, node.data.indexOf(piece));
    range.setEnd(node, node.data.indexOf(piece) + piece.length);
    return [piece, range.getBoundingClientRect().left];
  });
  return Object.fromEntries(edges);
}

test.skipIf(IS_WINDOWS)(
  "each rerun command works in its folder, and repeats that trial's random choices",
  async () => {
    const agent = await serving(
      startHttpAgent(async ({ tools_url }) => {
        const init = { method: "POST", headers: { "content-type": "application/json" }, body: "{}" };
        return { reply: reword(await (await fetch(`${tools_url}/weather`, init)).text()) };
      }),
    );
    const weather = Object.fromEntries(
      Array.from({ length: 20 }, (_, knots) => [`wind_${knots}`, { returns: { knots } }]),
    );
    const scenario = {
      script: ["Now?", "Later?", "Tonight?", "Tomorrow?"],
      fixtures: { tools: { weather: { use: "auto" } } },
      assertions: "none",
    };
    const root = makeProject();
    commit(root, {
      "apps/kayak/tableread.yaml": httpConfig(agent.url, {}, { mocks: { weather } }),
      "apps/kayak/scenarios/a.yaml": ["wind*", "windless"]
        .map((name) => JSON.stringify({ scenario: name, ...scenario }))
        .join("\n---\n"),
    });
    const cwd = join(root, "apps/kayak");
    const choicesOf = ({ transcript }) => transcript.flatMap(({ mock }) => mock ?? []);
    const played = await play(cwd, { trials: 3, seed: 40 });
    const [first, , third] = played.scenarios[0].trials.map(choicesOf);
    expect(third).toHaveLength(4);
    expect(third).not.toEqual(first);

    function commandsOf(result, trial = 2) {
      const page = renderOfflineReport(result).match(/<article .*?<\/article>/gs)[trial];
      return Array.from(page.matchAll(/<pre class="command">(.*?)<\/pre>/g), ([, text]) =>
        text.replace(/<.*?>/g, "").replaceAll("&#39;", "'"),
      );
    }
    const commands = commandsOf(played);
    // As after --fail-fast, when earlier trials never finished and this one has moved up.
    const [one, two, three] = played.scenarios[0].trials;
    expect(commandsOf({ ...played, scenarios: [{ ...played.scenarios[0], trials: [three, one, two] }] }, 0)).toEqual(
      commands,
    );
    expect(commandsOf(await regradeRun({ cwd, env: {} }, played.run_id))).toEqual(commands);
    for (const [at, folder] of [cwd, root].entries()) {
      const script = `tableread() { node "$BIN" "$@"; }; ${commands[at]} --json again.json`;
      const env = { BIN: join(builtPackage(), "bin/tableread.js") };
      expect(await spawnProgram("sh", ["-c", script], { cwd: folder, env }).finished).toMatchObject({ code: 0 });
      const { scenarios } = JSON.parse(readFileSync(join(folder, "again.json"), "utf8"));
      expect(scenarios.map(({ trials }) => choicesOf(trials[0]))).toEqual([third]);
    }
  },
  LONG_ENOUGH,
);
