// The Worker under a meter, since local workerd enforces few of Cloudflare's limits and bills nothing.
// `GET /meter` answers `{ peaks, totals }` since the last time it was read.
import worker, * as objects from "../../worker/index.ts";
import { IncomingRequests, meterDataHandled, sizeOf } from "./meters.ts";

/** Carries the modelled depth to another Worker and back, as Cloudflare's network does. */
const DEPTH_HEADER = "Metered-Depth";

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
    callDepth: 0,
    frontBytes: 0,
  },
  totals: {
    workerRequests: 0,
    objectRequests: 0,
    alarms: 0,
    rowsRead: 0,
    rowsWritten: 0,
    activeMs: 0,
    bytesToRunners: 0,
    bytesSavedByRunners: 0,
  },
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

/** Counts data that the front Worker handles in one request. It stands for CPU time, which is too noisy to test. */
function handled(bytes) {
  const owner = current.getStore()?.owner;
  if (owner?.handled === undefined) return;
  owner.handled += bytes;
  peak("frontBytes", owner.handled);
}
meterDataHandled(handled);

/** The depth at which a call that leaves now will arrive. */
function nextDepth() {
  const depth = current.getStore().owner.incoming.depth + 1;
  peak("callDepth", depth);
  return depth;
}

function withDepth(request) {
  const copy = new Request(request);
  copy.headers.set(DEPTH_HEADER, nextDepth());
  return copy;
}

const realFetch = globalThis.fetch;
globalThis.fetch = (...args) => counted("outsideRequests", () => realFetch(withDepth(new Request(...args))));

function meteredEnv(env) {
  const send = (request) => {
    meter.totals.objectRequests++;
    return counted("objectCalls", request);
  };
  const metered = (namespace) => ({
    getByName: (name) => ({
      async call(method, args, ...rest) {
        if (method === "sync") peak("messageBytes", bytesOf(JSON.stringify(args)));
        const result = await send(() => namespace.getByName(name).callAt(nextDepth(), method, args, ...rest));
        handled(sizeOf(args) + sizeOf(result));
        if (method === "sync") meter.totals.bytesToRunners += sizeOf(result);
        return result;
      },
      fetch: (request) => send(() => namespace.getByName(name).fetch(withDepth(request))),
    }),
  });
  return Object.fromEntries(
    Object.entries(env).map(([key, value]) => [key, value?.getByName ? metered(value) : value]),
  );
}

function bytesOf(value) {
  return typeof value === "string" ? encoder.encode(value).length : (value?.byteLength ?? 8);
}

function meterStorage(storage, isRunner) {
  const exec = storage.sql.exec.bind(storage.sql);
  storage.sql.exec = (query, ...bindings) => {
    peak("boundParameters", bindings.length);
    const rowBytes = bindings.map(bytesOf).reduce((sum, bytes) => sum + bytes, 0);
    peak("rowBytes", rowBytes);
    if (isRunner) meter.totals.bytesSavedByRunners += rowBytes;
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
function meteredObject(Base, { isRunner = false } = {}) {
  return class extends Base {
    #owner = { waiting: 0, events: 0, since: 0, sinceAlarm: undefined, incoming: new IncomingRequests() };

    constructor(state, env) {
      meterStorage(state.storage, isRunner);
      super(state, meteredEnv(env));
    }

    async #event(depth, handle) {
      const owner = this.#owner;
      const ends = [beginEvent(owner), owner.incoming.deliver(depth)];
      try {
        return await current.run({ owner, spent: isRunner && owner.sinceAlarm ? undefined : {} }, handle);
      } finally {
        for (const end of ends) end();
      }
    }

    callAt(depth, ...args) {
      return this.#event(depth, () => this.call(...args));
    }

    alarm() {
      meter.totals.alarms++;
      this.#owner.sinceAlarm = {};
      return this.#event(1, () => super.alarm());
    }

    fetch(request) {
      return this.#event(Number(request.headers.get(DEPTH_HEADER)), () => super.fetch(request));
    }

    call(method, args, ...rest) {
      if (method === "attachRelay") args[1].addEventListener("close", beginEvent(this.#owner), { once: true });
      return super.call(method, args, ...rest);
    }
  };
}

export class Project extends meteredObject(objects.Project) {}
export class Run extends meteredObject(objects.Run) {}
export class Runner extends meteredObject(objects.Runner, { isRunner: true }) {}

export default {
  fetch(request, env, context) {
    if (new URL(request.url).pathname === "/meter") {
      for (const owner of busy) bill(owner);
      const reading = meter;
      meter = blank();
      return Response.json(reading);
    }
    meter.totals.workerRequests++;
    const depth = Number(request.headers.get(DEPTH_HEADER) ?? 1);
    peak("callDepth", depth);
    const owner = { waiting: 0, handled: 0, incoming: { depth } };
    return current.run({ owner, spent: {} }, () => worker.fetch(request, meteredEnv(env), context));
  },
};
