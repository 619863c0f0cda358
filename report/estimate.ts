export { renderEstimate } from "./terminal/estimate.ts";
