// The Worker under a meter, since local workerd enforces few of Cloudflare's limits and bills nothing.
// `GET /meter` answers `{ peaks, totals }` since the last time it was read.
import worker, * as objects from "../../worker/index.ts";

const { AsyncLocalStorage } = process.getBuiltinModule("node:async_hooks");
/** `spent` counts an invocation's requests, and `owner` is the object or request whose connections are shared. */
const current = new AsyncLocalStorage();
const busy = new Set();
const encoder = new TextEncoder();

const blank = () => ({
  peaks: {
    outsideRequests: 0,
    objectCalls: 0,
    waitingConnections: 0,
    boundParameters: 0,
    rowBytes: 0,
    messageBytes: 0,
  },
  totals: { workerRequests: 0, objectRequests: 0, alarms: 0, rowsRead: 0, rowsWritten: 0, activeMs: 0 },
});
let meter = blank();

function peak(name, value) {
  meter.peaks[name] = Math.max(meter.peaks[name], value);
}

async function counted(name, request) {
  const { owner, spent = owner.sinceAlarm } = current.getStore();
  spent[name] = (spent[name] ?? 0) + 1;
  peak(name, spent[name]);
  peak("waitingConnections", ++owner.waiting);
  try {
    return await request();
  } finally {
    owner.waiting--;
  }
}

const realFetch = globalThis.fetch;
globalThis.fetch = (...args) => counted("outsideRequests", () => realFetch(...args));

function meteredEnv(env) {
  const send = (request) => {
    meter.totals.objectRequests++;
    return counted("objectCalls", request);
  };
  const metered = (namespace) => ({
    getByName: (name) => ({
      call(method, args) {
        if (method === "sync") peak("messageBytes", bytesOf(JSON.stringify(args)));
        return send(() => namespace.getByName(name).call(method, args));
      },
      fetch: (request) => send(() => namespace.getByName(name).fetch(request)),
    }),
  });
  return Object.fromEntries(
    Object.entries(env).map(([key, value]) => [key, value?.getByName ? metered(value) : value]),
  );
}

function bytesOf(value) {
  return typeof value === "string" ? encoder.encode(value).length : (value?.byteLength ?? 8);
}

function meterStorage(storage) {
  const exec = storage.sql.exec.bind(storage.sql);
  storage.sql.exec = (query, ...bindings) => {
    peak("boundParameters", bindings.length);
    peak(
      "rowBytes",
      bindings.map(bytesOf).reduce((sum, bytes) => sum + bytes, 0),
    );
    const cursor = exec(query, ...bindings);
    const rows = cursor.toArray();
    meter.totals.rowsRead += cursor.rowsRead;
    meter.totals.rowsWritten += cursor.rowsWritten;
    return { toArray: () => rows };
  };
  const setAlarm = storage.setAlarm.bind(storage);
  storage.setAlarm = (time) => {
    meter.totals.rowsWritten++;
    return setAlarm(time);
  };
}

function bill(owner) {
  if (owner.events > 0) meter.totals.activeMs += Date.now() - owner.since;
  owner.since = Date.now();
}

/** An object is billed for as long as any event is under way in it. Gives the function that ends this one. */
function beginEvent(owner) {
  const change = (by) => {
    bill(owner);
    owner.events += by;
    if (owner.events > 0) busy.add(owner);
    else busy.delete(owner);
  };
  change(1);
  return () => change(-1);
}

/** A Runner's trials outlive the event that began them, so all that it sends counts against its latest alarm. */
function meteredObject(Base, { countsByAlarm = false } = {}) {
  return class extends Base {
    #owner = { waiting: 0, events: 0, since: 0, sinceAlarm: {} };

    constructor(state, env) {
      meterStorage(state.storage);
      super(state, meteredEnv(env));
    }

    call(method, args) {
      const owner = this.#owner;
      if (method === "alarm") {
        meter.totals.alarms++;
        owner.sinceAlarm = {};
      }
      if (method === "attachRelay") args[1].addEventListener("close", beginEvent(owner), { once: true });
      const result = current.run({ owner, spent: countsByAlarm ? undefined : {} }, () => super.call(method, args));
      const end = beginEvent(owner);
      Promise.resolve(result).then(end, end);
      return result;
    }
  };
}

export class Project extends meteredObject(objects.Project) {}
export class Run extends meteredObject(objects.Run) {}
export class Runner extends meteredObject(objects.Runner, { countsByAlarm: true }) {}

export default {
  fetch(request, env, context) {
    if (new URL(request.url).pathname === "/meter") {
      for (const owner of busy) bill(owner);
      const reading = meter;
      meter = blank();
      return Response.json(reading);
    }
    meter.totals.workerRequests++;
    return current.run({ owner: { waiting: 0 }, spent: {} }, () => worker.fetch(request, meteredEnv(env), context));
  },
};
