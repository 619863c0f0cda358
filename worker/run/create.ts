import type { CompiledSuite } from "../../core/config/compile.ts";
import { fingerprintOf } from "../../core/config/fingerprint.ts";
import { type UnconfirmedTool, unconfirmedTools } from "../../core/grade/misspelt-tools.ts";
import { agentLimitsOf } from "../../core/run/agent-limits.ts";
import { unseenAudioNotes } from "../../core/run/budget.ts";
import { gatePolicyOf } from "../../core/run/gate-policy.ts";
import { hasRealCalls } from "../../core/run/real-calls.ts";
import type { StartRequest } from "../../core/run/request.ts";
import { DEFAULT_PROJECT } from "../../core/run/request.ts";
import { editedScenarios, testChangesOf } from "../../core/run/test-changes.ts";
import { type ScenarioInfo, scenarioInfoOf } from "../../core/run/verdict.ts";
import { own } from "../../core/util/json.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Host } from "../host.ts";
import { hasRight, type Principal, scopeOf } from "../principal.ts";
import { retentionOf } from "../project/retention.ts";
import { reasonToWithhold, withBaselineWithheld } from "./baseline-writes.ts";
import { compileUpload, identityOf, requestDigestOf, requireClient, requirePrices } from "./compile.ts";
import { sealContext } from "./context.ts";
import { outlineKeyOf, outlineOfBase, outlineOfSuite, readHistory } from "./read-history.ts";
import { asRegrade, enqueueRegrade, findRegradeSource, regradeNotes } from "./regrade.ts";
import { planReuse } from "./reuse.ts";
import type { RunRecord, RunStore } from "./store.ts";
import { withFiles, withoutSecrets } from "./uploads.ts";

/** A summary lists no more, since a project stores it and lists many at once. */
const MAX_TEST_CHANGES = 200;

const NO_TOP_UP_NOTE =
  "Nothing was topped up, because only a branch's own run writes its baseline, and only from a clean checkout.";

const NO_CALL_TOP_UP_NOTE = "Scenarios that place real calls are never topped up. To play more of them, use --trials.";

const NO_OUTLINE_NOTE =
  "Changes to the tests cannot be listed, because the base branch has no run of this suite with this agent.";

interface NewRun {
  runId: string;
  request: StartRequest;
  /** The origin that the request came to, which is where agents reach their mocks. */
  origin: string;
  principal: Principal;
}

/** Compiles an upload and stores it as a run, whole or not at all. */
export async function createRun(
  { runId, request, origin, principal }: NewRun,
  store: RunStore,
  host: Host,
): Promise<void> {
  const createdAt = Date.now();
  const { regrade_of, project = DEFAULT_PROJECT } = request;
  const source = regrade_of === undefined ? undefined : await findRegradeSource(regrade_of, project, host);
  const sent = await withFiles({ ...request, suite: source?.record.identity.suite ?? request.suite }, principal, host);
  const upload = source ? asRegrade(sent, source) : sent;
  // What scenarios call `now`, which for a regrade is when the conversations took place.
  const startedAt = source?.record.createdAt ?? createdAt;
  const compiled = compileUpload(upload, host, startedAt);
  const { plan, scenarios } = compiled;
  if (upload.max_cost !== undefined) requirePrices(plan);
  requireClient(plan, upload.relay_client, host);
  const subject = { config: upload.config, version: compiled.version, startedAt: new Date(startedAt).toISOString() };
  // A regrade reaches no agent.
  const { limits, positions } = agentLimitsOf(source ? [] : scenarios, plan);
  const infos = scenarios.map((scenario, id) => ({
    ...scenarioInfoOf(scenario, fingerprintOf(scenario, plan, subject)),
    limitedAgent: positions[id],
    hasRealCalls: hasRealCalls(scenario, compiled) || undefined,
  }));
  const fingerprints = infos.map((info) => info.fingerprint);
  const identity = {
    ...identityOf(runId, upload, compiled, fingerprints),
    ...(source && { agent_digest: source.record.identity.agent_digest }),
  };
  const { files, baseline_files, warnings = [], secrets: _, relay_client: __, ...storedRequest } = upload;
  const policy = gatePolicyOf(storedRequest, compiled.gate, infos.filter((info) => info.skip === undefined).length);
  const secrets = new Secrets(compiled.secrets);

  const run = { identity, request: storedRequest };
  const history = await readHistory(
    run,
    fingerprints,
    principal.kind === "operator" && upload.adopt_default === true,
    host,
  );
  const needsOutline = policy.writesBaseline || identity.base !== null;
  const outline = needsOutline
    ? outlineOfSuite({ ...compiled, scenarios: secrets.redact(scenarios) }, fingerprints, run)
    : undefined;
  const baseOutline = await outlineOfBase(run, host);
  const testChanges = outline && baseOutline && testChangesOf(baseOutline, outline, storedRequest);
  const edited = () => (outline && baseOutline ? editedScenarios(baseOutline, outline) : []);
  const { reuse, uses, notes: reuseNotes } = await planReuse({ ...run, policy, fingerprints, edited }, compiled, host);
  const withheld = policy.writesBaseline ? reasonToWithhold(storedRequest, history, host) : undefined;
  const cannotListChanges =
    identity.base !== null && !testChanges && history.scenarios.some(({ baseline }) => baseline);
  const placesCalls = infos.some((info) => info.hasRealCalls && info.skip === undefined);
  const notes = [
    ...unseenAudioNotes(upload, plan, placesCalls),
    ...(upload.top_up && policy.writesBaseline && placesCalls ? [NO_CALL_TOP_UP_NOTE] : []),
    ...(upload.top_up && !policy.writesBaseline ? [NO_TOP_UP_NOTE] : []),
    ...(cannotListChanges ? [NO_OUTLINE_NOTE] : []),
    ...reuseNotes,
  ];
  const sealed = await sealContext(compiled, source ? undefined : origin, host);
  const { days, setsRetention } = retentionOf(storedRequest, compiled);
  const contextId = crypto.randomUUID();
  await saveAsActive(identity, store, host, () => {
    // The same start, sent twice, may have got here first.
    if (store.record) return;
    const record: RunRecord = {
      identity,
      request: storedRequest,
      digest: requestDigestOf(request),
      scope: scopeOf(principal),
      contextId,
      createdAt,
      policy,
      topUpSeconds: compiled.gate.top_up_seconds,
      agentLimits: limits,
      reuse: secrets.redact(reuse),
      retention: { days, setsRetention: setsRetention && hasRight(principal, "setsRetention") },
      notes: source ? regradeNotes(source, scenarios) : notes,
      stopped: null,
    };
    store.save(withheld ? withBaselineWithheld(record, withheld) : record);
    store.documents.put("file_findings", {
      warnings: [...compiled.warnings, ...secrets.redact(warnings)],
      test_changes: testChanges && { total: testChanges.length, changes: testChanges.slice(0, MAX_TEST_CHANGES) },
    });
    if (outline && policy.writesBaseline && identity.branch !== null)
      store.documents.put("outline", { key: outlineKeyOf(run, identity.branch), outline });
    const byScenario = unconfirmedToolsOf(compiled);
    if (byScenario.length > 0)
      store.documents.put("unconfirmed_tools", secrets.redact({ byScenario, seenBefore: history.seenTools }));
    store.saveSealedContext(sealed.context);
    store.parts.save(sealed.parts, sealed.needs);
    store.db.putCompressed("files", withoutSecrets(files, secrets));
    if (baseline_files) store.db.putCompressed("baseline_files", withoutSecrets(baseline_files, secrets));
    for (const [id, scenario] of scenarios.entries()) {
      store.addScenario(
        id,
        secrets.conceal(scenario, contextId),
        secrets.redact({ ...(infos[id] as ScenarioInfo), recordUse: uses[id] }),
        history.scenarios[id] ?? {},
      );
    }
    if (source) enqueueRegrade(store, source);
  });
}

/** The tool names that may be typos, by scenario. Names were already checked where the agent declares its tools. */
function unconfirmedToolsOf({ scenarios, plan }: CompiledSuite): [number, UnconfirmedTool[]][] {
  return scenarios.flatMap((scenario, id): [number, UnconfirmedTool[]][] => {
    const tools =
      scenario.skip !== undefined || own(plan.agents, scenario.agent)?.tools ? [] : unconfirmedTools(scenario);
    return tools.length > 0 ? [[id, tools]] : [];
  });
}

/**
 * Counts a run among its project's active runs, then calls `save` in a transaction. If that fails, it undoes the count.
 */
export async function saveAsActive(
  { project, run_id }: RunRecord["identity"],
  store: RunStore,
  host: Host,
  save: () => void,
): Promise<void> {
  await host.project(project).addActiveRun(run_id);
  try {
    store.db.transaction(save);
  } catch (error) {
    // Another request may have started the same run.
    if (!store.record || store.record.summary) await host.project(project).removeActiveRun(run_id);
    throw error;
  }
}
