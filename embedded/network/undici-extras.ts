// The parts of undici that only proxies and WebSockets need, to be loaded lazily.
// `import("undici")` would not do: in the bundle, a lazily imported CommonJS package has no named exports.
export { ProxyAgent, ping, WebSocket } from "undici";
