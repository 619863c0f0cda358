export { renderSideBySide } from "./terminal/side-by-side.ts";
