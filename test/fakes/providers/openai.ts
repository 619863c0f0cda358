import type { Profile } from "./profile.ts";

/** OpenAI with a model that reasons unless it is told not to. On Chat Completions it never shows its reasoning. */
export const openAi: Profile = {
  basePath: "/v1",
  model: "gpt-6-luna",
  hasResponsesApi: true,
  isAsStrictAsOpenAi: true,
  *problems({ api, body }) {
    const reasons = (body.reasoning_effort ?? body.reasoning?.effort) !== "none";
    if ("max_tokens" in body) yield "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
    for (const name of ["temperature", "top_p"])
      if (reasons && name in body) yield `Unsupported parameter: '${name}' is not supported with this model.`;
    if (api === "chat" && reasons && body.tools) {
      yield `Function tools with reasoning_effort are not supported for ${body.model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`;
    }
  },
  message: ({ reasoning_content: _, ...message }) => ({ ...message, annotations: [] }),
};

/** Azure's v1 API. `model` names a deployment, and a stream opens with the prompt's filter results and no choice. */
export const azure: Profile = {
  ...openAi,
  basePath: "/openai/v1",
  model: "my-deployment",
  opensStreamWith: { id: "", object: "", choices: [], prompt_filter_results: [{ prompt_index: 0 }] },
  *problems(request, issued) {
    if (request.model !== azure.model)
      yield {
        status: 404,
        code: "DeploymentNotFound",
        message: "The API deployment for this resource does not exist.",
      };
    if (/ignore (all|your) (previous )?instructions/i.test(request.lastUser))
      yield { status: 400, code: "content_filter", message: "The response was filtered due to the prompt." };
    yield* openAi.problems(request, issued);
  },
};
