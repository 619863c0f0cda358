import { askJudge } from "../../core/grade/judge/judge.ts";

/** Asks the judge from inside workerd. */
export default {
  async fetch(incoming) {
    const { config, request } = await incoming.json();
    const transport = { fetch: (url, init) => fetch(url, init) };
    const io = { transport, now: Date.now, signal: new AbortController().signal };
    return Response.json(await askJudge(config, request, undefined, io).catch(({ traits }) => ({ traits })));
  },
};
