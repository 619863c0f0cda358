/**
 * A response whose body has already arrived, as most answers have by the time that they are read. `chunksOf` takes its
 * `content` as it is. A stream is made only for other readers, since making one costs more than the rest of a request.
 */
export class WholeResponse extends Response {
  readonly content: Uint8Array;
  #streamed: Response | undefined;

  constructor(content: Uint8Array, init: ResponseInit) {
    super(null, init);
    this.content = content;
  }

  static {
    for (const name of [
      "body",
      "bodyUsed",
      "arrayBuffer",
      "blob",
      "bytes",
      "clone",
      "formData",
      "json",
      "text",
    ] as const)
      Object.defineProperty(WholeResponse.prototype, name, {
        get(this: WholeResponse) {
          this.#streamed ??= new Response(this.content as Uint8Array<ArrayBuffer>, this);
          const member = this.#streamed[name];
          return typeof member === "function" ? member.bind(this.#streamed) : member;
        },
      });
  }
}
