// Two of the meters of metered-worker.ts, which run inside workerd.

/** Roughly the bytes that a value takes to copy. */
export function sizeOf(value) {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null) return 8;
  return value.byteLength ?? Object.entries(value).reduce((sum, [key, item]) => sum + key.length + sizeOf(item), 0);
}

/** Calls `count` with the size of all that code parses, serialises, or reads from or writes to a body. */
export function meterDataHandled(count) {
  const meter = (owner, name, dataOf) => {
    const real = owner[name];
    owner[name] = function (...args) {
      const result = real.apply(this, args);
      if (!(result instanceof Promise)) count(sizeOf(dataOf(args, result)));
      else return result.then((value) => count(sizeOf(dataOf(args, value))) ?? value);
      return result;
    };
  };
  const [input, output] = [([first]) => first, (_, result) => result];
  meter(JSON, "parse", input);
  meter(JSON, "stringify", output);
  meter(TextDecoder.prototype, "decode", input);
  meter(TextEncoder.prototype, "encode", input);
  meter(ReadableStreamDefaultReader.prototype, "read", output);
  meter(Object.getPrototypeOf(new ReadableStream().values()), "next", output);
  meter(ReadableStreamDefaultController.prototype, "enqueue", input);
  meter(WritableStreamDefaultWriter.prototype, "write", input);
  const body = Object.getPrototypeOf(Request.prototype);
  for (const name of ["text", "json", "bytes", "arrayBuffer"]) meter(body, name, output);
}

/**
 * The requests that an object has had, as workerd keeps them. Its outgoing calls count from the newest that is alive.
 * One that is over stays alive for as long as the object has work pending, or until a newer one comes. The model cannot
 * see pending work, so it takes the deeper case.
 */
export class IncomingRequests {
  #alive = [];

  /** Returns the function to call when the request is over. */
  deliver(depth) {
    const request = { depth, isOver: false };
    this.#alive = [request, ...this.#alive.filter(({ isOver }) => !isOver)];
    return () => {
      request.isOver = true;
    };
  }

  get depth() {
    return Math.max(this.#alive[0].depth, this.#alive.find(({ isOver }) => !isOver)?.depth ?? 0);
  }
}
