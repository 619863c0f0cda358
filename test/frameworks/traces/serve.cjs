const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");

/** Serves `answer(message)` at PORT. The reply holds only the text, so all else must come from the spans. */
module.exports = function serve(answer) {
  createServer(async (request, response) => {
    if (request.method !== "POST") return response.end();
    const reply = await answer((await json(request)).message);
    response.setHeader("content-type", "application/json").end(JSON.stringify({ reply }));
  }).listen(Number(process.env.PORT), "127.0.0.1");
};
