/** Lets requests wait for the next change of a run. */
export class News {
  readonly #listeners = new Set<() => void>();

  announce(): void {
    for (const listener of this.#listeners) listener();
  }

  /** Resolves at the next announcement, or after `mostMs` without one. */
  next(mostMs: number): Promise<void> {
    return new Promise((resolve) => {
      const done = () => {
        clearTimeout(timer);
        this.#listeners.delete(done);
        resolve();
      };
      const timer = setTimeout(done, mostMs);
      this.#listeners.add(done);
    });
  }
}
