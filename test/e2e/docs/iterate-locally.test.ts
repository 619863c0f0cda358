import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { spawnCli } from "../../support/cli.ts";
import { copyExample } from "../../support/example.ts";
import { writeFiles } from "../../support/project.ts";
import { Reader } from "./reader.ts";

test("iterate locally", async () => {
  const { cwd, env } = await copyExample();
  const reader = new Reader("docs/guides/iterate-locally.md", { cwd, env });
  await reader.follow("A whole example", 1);
  await reader.follow("Choose scenarios by name");

  // The watch never ends, so its section is followed here step by step.
  const [command, diff, shown] = reader.blocks("Play again on every save");
  const { child, output, finished } = spawnCli(command.code.trim().split(" ").slice(1), { cwd, env });
  onTestFinished(async () => void (child.kill() && (await finished)));
  const printed = (text: string) => vi.waitFor(() => expect(output.stdout).toContain(text.trim()), 30_000);
  await printed("Watching for changes");
  const [before, after] = diff.code.match(/(?<=^[-+]).*/gm);
  writeFiles(cwd, { [diff.file]: readFileSync(join(cwd, diff.file), "utf8").replace(before, after) });
  for (const piece of shown.code.split("…")) await printed(piece);
});
