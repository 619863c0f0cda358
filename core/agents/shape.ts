export { shapeOf } from "./response.ts";
