import { parseArgs } from "node:util";
import setUpScratch from "../../test/support/global-setup.ts";
import { chaos, HOSTS } from "./chaos.ts";

const { values } = parseArgs({
  options: {
    seeds: { type: "string", default: "200" },
    first: { type: "string", default: "0" },
    host: { type: "string" },
  },
});
const hosts = (Object.keys(HOSTS) as (keyof typeof HOSTS)[]).filter((name) => name === (values.host ?? name));
if (!/^[1-9]\d*$/.test(values.seeds) || !/^\d+$/.test(values.first) || hosts.length === 0) {
  console.error("Usage: npm run chaos -- [--seeds N] [--first N] [--host embedded|workerd]");
  process.exit(2);
}
const seeds = Array.from({ length: Number(values.seeds) }, (_, index) => Number(values.first) + index);

process.on("exit", setUpScratch());
for (const host of hosts) {
  const startedAt = Date.now();
  const { differences, events } = await chaos(host, seeds);
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  console.log(`${host}: ${seeds.length - differences.length} of ${seeds.length} seeds as undisturbed, in ${seconds} s`);
  for (const event of Object.keys(events).sort()) console.log(`  ${event}: ${events[event]}`);
  for (const { seed, outcome } of differences) console.log(`  seed ${seed} gave ${JSON.stringify(outcome)}`);
  if (differences.length > 0) process.exitCode = 1;
}
