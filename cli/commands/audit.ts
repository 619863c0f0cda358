import type { AuditedScenario } from "../../authoring/audit/idle-agent.ts";
import type { Audit } from "../../authoring/audit/index.ts";
import type { MockLocation } from "../../authoring/audit/unused.ts";
import { columns, lines } from "../../report/terminal/columns.ts";
import { plural } from "../../report/text.ts";
import type { Viewpoint } from "../../report/view/rerun.ts";
import { type CommandDefinition, EXIT_CODES } from "../command.ts";
import {
  CONNECTION_FLAGS,
  type ConnectionFlags,
  connectionOptions,
  JSON_FLAG,
  PATHS_ARGUMENT,
  SELECTION_FLAGS,
  type SelectionFlags,
  selectionOptions,
} from "../flags.ts";
import { watchInterruption } from "../interruption.ts";

export const audit: CommandDefinition<SelectionFlags & ConnectionFlags & { json?: boolean }> = {
  name: "audit",
  description: "find scenarios that pass against an agent that does nothing, and unused mocks",
  argument: PATHS_ARGUMENT,
  flags: [...SELECTION_FLAGS, JSON_FLAG, ...CONNECTION_FLAGS],
  async handler(flags, paths) {
    const { auditSuite } = await import("../../authoring/audit/index.ts");
    const { printError, viewpointOf } = await import("../terminal.ts");
    const options = { ...selectionOptions(paths, flags), ...connectionOptions(flags) };
    const viewpoint = viewpointOf(options);
    const signal = watchInterruption();
    try {
      const result = await auditSuite(options, { signal });
      process.stdout.write(flags.json ? `${JSON.stringify(result, null, 2)}\n` : renderAudit(result, viewpoint));
      const statuses = new Set(result.scenarios.map(({ status }) => status));
      if (statuses.has("vacuous")) return EXIT_CODES.failed;
      return statuses.has("sound") && !statuses.has("not_audited") ? EXIT_CODES.passed : EXIT_CODES.errored;
    } catch (error) {
      if (signal.aborted) return EXIT_CODES.interrupted;
      printError(error, viewpoint);
      return EXIT_CODES.errored;
    }
  },
};

function renderAudit(result: Audit, { showPath = (path) => path }: Viewpoint): string {
  const { scenarios, unasserted_tools, unreferenced_mocks, uncalled_mocks } = result;
  const location = ({ file, line }: { file: string; line: number }) => `${showPath(file)}:${line}`;
  const section = (title: string, rows: string[][]) =>
    rows.length > 0 ? `${lines(title)}${columns(rows.map((row) => ["", ...row]))}\n` : "";
  const rowsWith = (status: AuditedScenario["status"]) =>
    scenarios.filter((one) => one.status === status).map((one) => [location(one), one.name, one.reason ?? ""]);
  const mockRow = (mock: MockLocation) => [location(mock), mock.tool, mock.name ?? ""];
  const [vacuous, notAudited, skipped] = [rowsWith("vacuous"), rowsWith("not_audited"), rowsWith("skipped")];
  return [
    section("These pass against an agent that does nothing:", vacuous),
    section("Not audited:", notAudited),
    section("Skipped, and so not audited:", skipped),
    section(
      "Tools that no assertion names:",
      unasserted_tools.map(({ agent, tool }) => [tool, `of ${agent}`]),
    ),
    section("Shared mocks that nothing uses:", unreferenced_mocks.map(mockRow)),
    uncalled_mocks
      ? section(`Mocks that no trial of the run ${uncalled_mocks.run_id} called:`, uncalled_mocks.mocks.map(mockRow))
      : lines("The suite has no completed run, so mocks that are never called were not looked for."),
    lines(
      `${plural(scenarios.length, "scenario")}: ${vacuous.length} vacuous, ${rowsWith("sound").length} sound, ${notAudited.length + skipped.length} not audited`,
    ),
  ].join("");
}
