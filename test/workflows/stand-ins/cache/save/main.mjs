const { STAND_IN_LIBRARY, INPUT_PATH, INPUT_KEY } = process.env;
const { saveCache } = await import(STAND_IN_LIBRARY);
await saveCache([INPUT_PATH], INPUT_KEY);
process.exit();
