/** Stand in for what is not speech, for an agent that reads only words. They are documented, so they never change. */
export const CALL_CUES = {
  silence: (seconds: number) => `(The caller says nothing for ${seconds} ${seconds === 1 ? "second" : "seconds"}.)`,
  keys: (keys: string) => `(The caller presses the keys ${keys})`,
  cut: "The caller cut in here, and heard no more.",
  callerId: (id: string) => `The caller is calling from ${id}.`,
};
