export interface RunnerLoad {
  runner: number;
  trials: number;
}

/**
 * Shares `count` more trials among Runners, as few as will hold them: each new one costs an object.
 * `preferred` is already in touch and needs no waking. `lost` Runners are never used again.
 */
export function shareOut(
  count: number,
  loads: RunnerLoad[],
  options: { perRunner: number; lost: Set<number>; preferred?: number },
): RunnerLoad[] {
  const { perRunner, lost, preferred } = options;
  const held = new Map(loads.map(({ runner, trials }) => [runner, trials]));
  const shares: RunnerLoad[] = [];
  let left = count;
  const offer = (runner: number) => {
    const trials = lost.has(runner) ? 0 : Math.min(left, perRunner - (held.get(runner) ?? 0));
    if (trials <= 0) return;
    shares.push({ runner, trials });
    left -= trials;
  };
  if (preferred !== undefined) offer(preferred);
  for (let runner = 0; left > 0; runner++) if (runner !== preferred) offer(runner);
  return shares;
}
