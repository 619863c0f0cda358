/** A problem on the user's side that its message explains in full, so it is shown without a stack. */
export class ClientError extends Error {
  override name = "ClientError";
}
