export const secret = (name) => `${name}-Zq8/v+Lw93hTnB5xRk27mYd41`;
const base64 = (text) => Buffer.from(text).toString("base64");
/** The forms in which a service may repeat a secret. */
export const echoes = (value) => [
  value,
  encodeURIComponent(value),
  JSON.stringify(value).replaceAll("/", "\\/"),
  ...["", "u:", "me:", "you:"].map((user) => base64(user + value)),
  `${value.slice(0, 22)}…`,
];
/** A piece from the middle of each echo, which half a redaction would leave. */
const traces = (value) => echoes(value).map((echo) => echo.slice(8, 21));
export const leaksIn = (text, values) =>
  [...new Set(values.flatMap(traces))]
    .map((trace) => text.indexOf(trace))
    .filter((at) => at >= 0)
    .map((at) => text.slice(Math.max(0, at - 60), at + 40));
