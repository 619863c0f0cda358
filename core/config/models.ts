import { isAudioRole, type ModelConfig, modelSchemaOf, OPENAI_BASE_URL } from "../llm/config.ts";
import type { Span } from "../types/diagnostic.ts";
import { httpUrl } from "../util/field-schemas.ts";
import { type Compilation, resolvePart } from "./config.ts";
import { unsetVariable } from "./secrets/variables.ts";
import type { Located } from "./yaml/located.ts";

/** The host's own way to a model. Its key goes to its base URL and nowhere else. */
export interface HostModel {
  baseUrl?: string;
  apiKey?: string;
}

/** `unknown` is for a client whose Worker may have a key: there, a missing one is the Worker's to report. */
export type HostAccess = HostModel | "unknown";

const withoutEndSlash = (url: string) => url.replace(/\/+$/, "");

/** A gateway can be told by a header or a query where to send a request, and the relay shows it to the client. */
const steersRequests = ({ headers, query, private: isRelayed }: ModelConfig) => Boolean(headers || query || isRelayed);

/** Gives a model its base URL and key from the environment, or else from the host. */
export function withAccess<T extends ModelConfig>(
  model: T,
  where: Located,
  access: HostAccess,
  compilation: Compilation,
): T {
  const { variables, problems, willRun } = compilation;
  const host = access === "unknown" ? {} : access;
  const hostUrl = host.baseUrl || OPENAI_BASE_URL;
  const ownKey = (model.api_key || variables.read("OPENAI_API_KEY"))?.trim();
  const baseUrl = model.base_url ?? variables.read("OPENAI_BASE_URL") ?? (ownKey ? OPENAI_BASE_URL : hostUrl);
  const hostKey = withoutEndSlash(baseUrl) === withoutEndSlash(hostUrl) ? host.apiKey || undefined : undefined;
  const apiKey = ownKey ?? (steersRequests(model) ? undefined : hostKey);
  if (apiKey) variables.secrets.add(apiKey);
  if (willRun && !httpUrl.safeParse(baseUrl).success) {
    problems.at(where, "OPENAI_BASE_URL must be a URL that starts with http:// or https://");
  }
  if (willRun && apiKey && /[^\x20-\x7e]/.test(apiKey)) {
    problems.at(where, "the API key holds a line break or another character that a header cannot carry");
  }
  const needsKey = !apiKey && !model.headers && withoutEndSlash(baseUrl) === OPENAI_BASE_URL;
  if (willRun && needsKey && access !== "unknown") problems.add({ ...where.span, ...unsetVariable("OPENAI_API_KEY") });
  return { ...model, base_url: baseUrl, api_key: apiKey };
}

export function planModel(
  role: string,
  neededAt: Span,
  host: HostAccess,
  compilation: Compilation,
): ModelConfig | undefined {
  const source = compilation.config.at("models", role);
  if (!source.isSet) {
    const hint = `add models: { ${role}: { model: … } } to the config`;
    const need = isAudioRole(role)
      ? `this agent's calls carry audio, which needs a ${role} model`
      : `this needs a ${role}`;
    compilation.problems.add({ ...neededAt, message: `${need}, and the config names none`, hint });
    return undefined;
  }
  const model = resolvePart(modelSchemaOf(role), source, compilation);
  return model && withAccess(model, source, host, compilation);
}
