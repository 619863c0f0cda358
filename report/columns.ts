export { columns, lines } from "./terminal/columns.ts";
