// Usage: node floor.js WORK_FILE. The same calls with nothing around them. Plain JavaScript, to start at once.
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";

const { url, atOnce, conversations, prompt, rubric, agentModel, judgeModel } = JSON.parse(
  readFileSync(process.argv[2], "utf8"),
);
const options = {
  method: "POST",
  agent: new Agent({ keepAlive: true }),
  headers: { "content-type": "application/json" },
};

function complete(model, messages) {
  return new Promise((resolve, reject) => {
    request(url, options, (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk));
      response.on("end", () => resolve(JSON.parse(Buffer.concat(chunks)).choices[0].message));
    })
      .on("error", reject)
      .end(JSON.stringify({ model, messages }));
  });
}

const waiting = conversations.values();
let passed = 0;

async function playWaiting() {
  for (const lines of waiting) {
    const messages = [{ role: "system", content: prompt }];
    for (const content of lines) {
      messages.push({ role: "user", content });
      messages.push(await complete(agentModel, messages));
    }
    const answer = await complete(judgeModel, [{ role: "user", content: JSON.stringify({ rubric, messages }) }]);
    if (JSON.parse(answer.content).criteria[0].verdict === "pass") passed++;
  }
}

await Promise.all(Array.from({ length: atOnce }, playWaiting));
console.log(`${passed} passed`);
