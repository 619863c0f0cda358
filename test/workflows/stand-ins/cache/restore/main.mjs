import { appendFileSync } from "node:fs";

const { STAND_IN_LIBRARY, GITHUB_OUTPUT, INPUT_PATH, INPUT_KEY, "INPUT_RESTORE-KEYS": prefix } = process.env;
const { restoreCache } = await import(STAND_IN_LIBRARY);
appendFileSync(GITHUB_OUTPUT, `cache-primary-key=${INPUT_KEY}\n`);
await restoreCache([INPUT_PATH], INPUT_KEY, [prefix]);
process.exit();
