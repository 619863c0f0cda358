const CODES = { busy: 5, io: 10, corrupt: 11, full: 13, notADatabase: 26 };

function codeOf(error: unknown): number | undefined {
  // The higher bits only refine the code.
  return error instanceof Error && "errcode" in error ? Number(error.errcode) & 0xff : undefined;
}

export function isBusy(error: unknown): boolean {
  return codeOf(error) === CODES.busy;
}

/** An error with SQLite's code for damage, for damage that SQLite cannot see. */
export function damagedDatabase(message: string): Error {
  return Object.assign(new Error(message), { errcode: CODES.corrupt });
}

/** What a user can do about a failure of the embedded engine's storage. */
export function remedyFor(error: unknown): string | undefined {
  const code = codeOf(error);
  if (code === CODES.full || code === CODES.io)
    return "The disk is full or failing. Make room, and `tableread resume` finishes a run that had begun.";
  if (code === CODES.corrupt || code === CODES.notADatabase)
    return "A database there is damaged. Restore the folder, or delete it and lose its runs and baselines.";
  return undefined;
}
