// Loaded into each measured process. `getrusage` will not do: its peak includes the parent's size at the fork.
const { readFileSync, writeFileSync } = require("node:fs");

process.on("exit", () => writeFileSync(process.env.BENCH_STATUS_FILE, readFileSync("/proc/self/status")));
