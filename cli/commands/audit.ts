import { type Audit, auditSuite } from "../../authoring/audit/index.ts";
import type { AuditedScenario } from "../../authoring/audit/trials.ts";
import type { MockPlace } from "../../authoring/audit/unused.ts";
import { columns, lines } from "../../report/columns.ts";
import type { Viewpoint } from "../../report/rerun.ts";
import { plural } from "../../report/text.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { type ConnectionFlags, connectionOf, type SelectionFlags, selectionOf } from "../flags.ts";
import { watchInterruption } from "../interruption.ts";
import { explain } from "../problems.ts";
import { viewpointOf } from "../terminal.ts";

export async function audit(
  paths: string[],
  flags: SelectionFlags & ConnectionFlags & { json?: boolean },
): Promise<number> {
  const options = { ...selectionOf(paths, flags), ...connectionOf(flags) };
  const viewpoint = viewpointOf(options);
  const signal = watchInterruption();
  try {
    const result = await auditSuite(options, { signal });
    process.stdout.write(flags.json ? `${JSON.stringify(result, null, 2)}\n` : renderAudit(result, viewpoint));
    const found = new Set(result.scenarios.map(({ status }) => status));
    if (found.has("vacuous")) return EXIT_CODES.failed;
    return found.has("sound") && !found.has("not_audited") ? EXIT_CODES.passed : EXIT_CODES.errored;
  } catch (error) {
    if (signal.aborted) return EXIT_CODES.interrupted;
    explain(error, viewpoint);
    return EXIT_CODES.errored;
  }
}

function renderAudit(result: Audit, { showPath = (path) => path }: Viewpoint): string {
  const { scenarios, unasserted_tools, unreferenced_mocks, uncalled_mocks } = result;
  const place = ({ file, line }: { file: string; line: number }) => `${showPath(file)}:${line}`;
  const section = (title: string, rows: string[][]) =>
    rows.length > 0 ? `${lines(title)}${columns(rows.map((row) => ["", ...row]))}\n` : "";
  const those = (status: AuditedScenario["status"]) =>
    scenarios.filter((one) => one.status === status).map((one) => [place(one), one.name, one.reason ?? ""]);
  const mockRow = (mock: MockPlace) => [place(mock), mock.tool, mock.name ?? ""];
  const [vacuous, unaudited] = [those("vacuous"), [...those("not_audited"), ...those("skipped")]];
  return [
    section("These pass against an agent that does nothing:", vacuous),
    section("Not audited:", those("not_audited")),
    section("Skipped, and so not audited:", those("skipped")),
    section(
      "Tools that no assertion names:",
      unasserted_tools.map(({ agent, tool }) => [tool, `of ${agent}`]),
    ),
    section("Shared mocks that nothing uses:", unreferenced_mocks.map(mockRow)),
    uncalled_mocks
      ? section(`Mocks that no trial of the run ${uncalled_mocks.run_id} called:`, uncalled_mocks.mocks.map(mockRow))
      : lines("The suite has no completed run, so mocks that are never called were not looked for."),
    lines(
      `${plural(scenarios.length, "scenario")}: ${vacuous.length} vacuous, ${those("sound").length} sound, ${unaudited.length} not audited`,
    ),
  ].join("");
}
