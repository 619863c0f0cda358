import { isAudioRole, type ModelConfig, modelSchemaOf, OPENAI_BASE_URL } from "../llm/config.ts";
import type { Span } from "../types/diagnostic.ts";
import { httpUrl } from "../util/field-schemas.ts";
import { type Compilation, resolvePart } from "./compilation.ts";
import { unsetVariable } from "./secrets/variables.ts";
import type { Located } from "./yaml/located.ts";

/** The Worker's own model endpoint, for models that have no key of their own. Its key is sent only to its base URL. */
export interface ModelEndpoint {
  baseUrl?: string;
  apiKey?: string;
}

/**
 * `unknown` is for a client that sends the run to a Worker. The Worker may have a key, and reports it if it has none.
 */
export type DefaultEndpoint = ModelEndpoint | "unknown";

const withoutTrailingSlash = (url: string) => url.replace(/\/+$/, "");

/**
 * Such a model must not get the Worker's key. A header or a query can tell a gateway where to forward a request, and
 * the relay shows the request to the client.
 */
const canRedirectKey = ({ headers, query, private: isRelayed }: ModelConfig) => Boolean(headers || query || isRelayed);

/** Fills in a model's base URL and API key: from its settings, else from the environment, else from `defaults`. */
export function withEndpoint<T extends ModelConfig>(
  model: T,
  where: Located,
  defaults: DefaultEndpoint,
  compilation: Compilation,
): T {
  const { variables, problems, willRun } = compilation;
  const fallback = defaults === "unknown" ? {} : defaults;
  const defaultUrl = fallback.baseUrl || OPENAI_BASE_URL;
  const ownKey = (model.api_key || variables.read("OPENAI_API_KEY"))?.trim();
  const baseUrl = model.base_url ?? variables.read("OPENAI_BASE_URL") ?? (ownKey ? OPENAI_BASE_URL : defaultUrl);
  const defaultKey =
    withoutTrailingSlash(baseUrl) === withoutTrailingSlash(defaultUrl) ? fallback.apiKey || undefined : undefined;
  const apiKey = ownKey ?? (canRedirectKey(model) ? undefined : defaultKey);
  if (apiKey) variables.secrets.add(apiKey);
  if (willRun && !httpUrl.safeParse(baseUrl).success) {
    problems.at(where, "OPENAI_BASE_URL must be a URL that starts with http:// or https://");
  }
  if (willRun && apiKey && /[^\x20-\x7e]/.test(apiKey)) {
    problems.at(where, "the API key holds a line break or another character that a header cannot carry");
  }
  const needsKey = !apiKey && !model.headers && withoutTrailingSlash(baseUrl) === OPENAI_BASE_URL;
  if (willRun && needsKey && defaults !== "unknown")
    problems.add({ ...where.span, ...unsetVariable("OPENAI_API_KEY") });
  return { ...model, base_url: baseUrl, api_key: apiKey };
}

/** Resolves `models.<role>` of the config. If there is none, it reports that at `neededAt`. */
export function planModel(
  role: string,
  neededAt: Span,
  defaults: DefaultEndpoint,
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
  return model && withEndpoint(model, source, defaults, compilation);
}
