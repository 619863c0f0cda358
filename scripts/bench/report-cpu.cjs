// Loaded into a measured process. It writes the seconds of CPU time that all its threads have used.
const { writeFileSync } = require("node:fs");

process.on("exit", () => {
  const { user, system } = process.cpuUsage();
  writeFileSync("cpu.txt", String((user + system) / 1e6));
});
