// undici's index loads its caches, mocks and a second `fetch` too, which adds about 40 ms to every run. These are
// three of the index's own exports, imported from their files. The build fails if an upgrade moves one.
declare module "undici/lib/dispatcher/pool.js" {
  export { Pool as default } from "undici";
}

declare module "undici/lib/core/connect.js" {
  export { buildConnector as default } from "undici";
}

declare module "undici/lib/interceptor/decompress.js" {
  const decompress: typeof import("undici").interceptors.decompress;
  export default decompress;
}
