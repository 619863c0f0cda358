export type { Viewpoint } from "./view/rerun.ts";
