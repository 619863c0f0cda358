// promptfoo's own `_conversation` plays one test at a time, so a scripted conversation is fairer as a custom provider.
export default class ScriptedConversation {
  constructor({ config }) {
    this.config = config;
  }

  id() {
    return "scripted-conversation";
  }

  async callApi(prompt, { vars }) {
    const { url, model } = this.config;
    const messages = [{ role: "system", content: prompt }];
    for (const content of vars.script.lines) {
      messages.push({ role: "user", content });
      const response = await fetch(url, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ model, messages }),
      });
      if (!response.ok) return { error: `The model answered ${response.status}.` };
      messages.push((await response.json()).choices[0].message);
    }
    const transcript = messages.slice(1).map(({ role, content }) => `${role}: ${content}`);
    return { output: transcript.join("\n") };
  }
}
