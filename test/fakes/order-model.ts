/**
 * A model's answers for an agent that helps with orders, as a `respond` for ./model.ts or ./gemini.ts. The caller's
 * words decide: "Use find_order" calls that tool, "Break" is an error, and anything else gets a list of what the model
 * was told.
 */
export function orderModel({ lastUser, messages, system, toolResults, tools }) {
  if (toolResults.length > 0) return `Result: ${toolResults.map(({ content }) => content).join(" ")}`;
  if (lastUser === "Break") return { status: 400, body: { error: { code: 400, message: "The model is broken" } } };
  const [, name, json = '{"order":"A17"}'] = /^Use (\S+)(?: (.+))?$/.exec(lastUser) ?? [];
  if (tools.includes(name)) return { text: "One moment.", toolCalls: [{ name, arguments: JSON.parse(json) }] };
  const role = /You (help|handle) .*?\./.exec(system)?.[0] ?? "";
  const heard = messages.filter(({ role }) => role === "user").map(({ content }) => content);
  return `${role} Heard: ${heard.join(" | ")}`.trim();
}
