import type { PlacedAssertion } from "../../grade/checks.ts";
import { idealOutcomeCriterion, referenceCriterion } from "../../grade/judge/criterion-prompts.ts";
import type { Scenario, Step } from "../../play/plan.ts";
import { asList, type Json } from "../../util/json.ts";
import type { Compilation } from "../config.ts";
import type { ScenarioKeys } from "../schema/scenario.ts";
import type { StepKeys } from "../schema/step.ts";
import type { Located } from "../yaml/located.ts";
import { readAttachments } from "./attachments.ts";
import { checkChannel, joinInterrupts } from "./call-steps.ts";

const DEFAULT_CUT_MS = 1000;

export interface WrittenStep {
  keys: StepKeys;
  where: Located;
}

const isTurn = ({ keys: { reference: _, expect: __, ...action } }: WrittenStep) => Object.keys(action).length > 0;

/** The turns to play, and what the judge is asked beside the rubrics. */
export function buildScript(
  keys: ScenarioKeys,
  source: Located,
  compilation: Compilation,
): Pick<Scenario, "script" | "criteria"> {
  const written = (keys.script ?? []).map((step, index) => ({
    keys: typeof step === "string" ? { caller: step } : step,
    where: source.at("script", index),
  }));
  const [first] = written;
  const onGreeting = first && !isTurn(first) && first.keys.expect ? first : undefined;
  if (onGreeting && keys.first_turn === "caller") {
    compilation.problems.at(
      onGreeting.where,
      "this checks the agent's greeting, but first_turn is caller",
      'remove "first_turn", or move this "expect" into a step',
    );
  }
  for (const step of written) {
    if (step === onGreeting || isTurn(step) || !step.keys.expect) continue;
    compilation.problems.at(
      step.where,
      "this step has nothing to say",
      'put "expect" in the step whose answer it checks, in line with "caller"',
    );
  }

  checkChannel(written, keys.channel, compilation.problems);
  const agentOpens = onGreeting !== undefined || keys.first_turn === "agent";
  const turns = joinInterrupts(written.filter(isTurn), agentOpens, compilation.problems);
  const script = turns.map((step) => buildStep(step, compilation));
  if (script.length === 0 && keys.persona?.goal) {
    script.push({ at: source.at("persona", "goal").span, improvise: keys.max_turns + 1, expect: [] });
  }
  if (agentOpens) {
    const where = onGreeting?.where ?? source.at("first_turn");
    script.unshift({
      at: where.span,
      greeting: true,
      expect: placeAssertions(onGreeting?.keys.expect, where.at("expect")),
    });
  }
  return { script, criteria: [...referenceCriteria(written), ...outcomeCriteria(keys, source)] };
}

function buildStep(
  { keys: { reference: _, expect, attach, interrupt, ...action }, where }: WrittenStep,
  compilation: Compilation,
): Step {
  const attachments = attach && readAttachments(asList(attach), where.at("attach"), compilation);
  return {
    at: where.span,
    ...action,
    ...(interrupt && { interrupt: { afterMs: interrupt === true ? DEFAULT_CUT_MS : interrupt.after_ms } }),
    ...(attachments && { attachments }),
    expect: placeAssertions(expect, where.at("expect")),
  };
}

/** One criterion a step, each bound to the one before, so that a failure lands on the line of the step that was missed. */
function referenceCriteria(written: WrittenStep[]): Scenario["criteria"] {
  const steps = written.flatMap(({ keys, where }) =>
    keys.reference ? { reply: keys.reference, at: where.at("reference").span } : [],
  );
  return steps.map(({ reply, at }, index) => ({
    at,
    assertion: "reference",
    criterion: { text: referenceCriterion(reply, steps[index - 1]?.reply) },
  }));
}

function outcomeCriteria({ ideal_outcome }: ScenarioKeys, source: Located): Scenario["criteria"] {
  if (!ideal_outcome) return [];
  return [
    {
      at: source.at("ideal_outcome").span,
      assertion: "ideal_outcome",
      criterion: { text: idealOutcomeCriterion(ideal_outcome) },
    },
  ];
}

export function placeAssertions(entries: object | object[] | undefined, where: Located): PlacedAssertion[] {
  return asList(entries).flatMap((entry, index) =>
    Object.entries(entry).map(([name, value]: [string, Json]) => {
      const written = (where.isList ? where.at(index) : where).at(name);
      return {
        name,
        value,
        at: written.span,
        ...(written.isList && { items: written.items().map((item) => item.span) }),
      };
    }),
  );
}
