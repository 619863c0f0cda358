export const EXIT_CODES = { passed: 0, failed: 1, errored: 2, interrupted: 130 } as const;
