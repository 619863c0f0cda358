import { isOver, type RunResult, type RunSummary } from "../../core/types/run.ts";
import { answerTally } from "../changes.ts";
import { comparedWith, duration, headline } from "../headline.ts";
import { missingBaseline } from "../standing.ts";
import { oneLine } from "../text.ts";
import { usageFacts, usageShift } from "../usage.ts";
import type { Links } from "./links.ts";
import { Facts, Glyph, moment, Notes, revision, share } from "./parts.tsx";
import { type Faults, type Group, grouped, ScenarioList } from "./scenario-list.tsx";

export interface RunOptions {
  links: Links;
  faults?: Faults;
  progress?: { finished: number; total: number };
}

export function isGoingOn(run: RunSummary): boolean {
  return !isOver(run.status) && !run.interrupted;
}

export function RunView({ result, links, faults = [], progress }: RunOptions & { result: RunResult }) {
  const going = isGoingOn(result);
  const groups = grouped(result.scenarios, going);
  const tone = going ? "running" : result.verdict;
  const shift = usageShift(result);
  return (
    <div id="run">
      <section id="summary" class="panel summary">
        <div class="heading">
          <Glyph tone={tone} />
          <div>
            <h1>{going ? progressLine(result, progress) : headline(result)}</h1>
            <Facts
              of={[
                `suite ${result.suite}`,
                `agent ${result.agent}${result.version === null ? "" : ` (${result.version})`}`,
                revision(result),
                comparedWith(result, oneLine),
              ]}
            />
          </div>
        </div>
        {going ? (
          <progress aria-label="Trials finished" value={progress?.finished} max={progress?.total} />
        ) : (
          <Shares groups={groups} total={result.scenarios.length} />
        )}
        <Facts
          of={[
            moment(result),
            duration(result.duration_seconds),
            ...usageFacts(result.usage),
            answerTally(result),
            `run ${result.run_id}`,
          ]}
        />
        <Notes
          of={[
            result.interrupted && `The run was interrupted. Go on with: tableread resume ${result.run_id}`,
            result.stopped?.message,
            shift && `${shift}. These are means over the scenarios that both sides have.`,
            missingBaseline(result, oneLine),
            ...result.notes,
          ]}
        />
      </section>
      <ScenarioList result={result} groups={groups} faults={faults} links={links} going={going} />
    </div>
  );
}

function progressLine({ status }: RunSummary, progress: RunOptions["progress"]): string {
  if (status === "queued") return "Waiting to start";
  return progress ? `Running: ${progress.finished} of ${progress.total} trials finished` : "Running";
}

function Shares({ groups, total }: { groups: Group[]; total: number }) {
  let before = 0;
  return (
    <svg class="shares" aria-hidden="true">
      {groups.map(({ tone, members }) => {
        const x = share(before, total);
        before += members.length;
        return <rect class={tone} x={x} width={share(members.length, total)} height="100%" />;
      })}
    </svg>
  );
}
