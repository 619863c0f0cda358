// cross-spawn has the signatures of Node's own functions, and also runs the `.cmd` files that npm installs on Windows.
declare module "cross-spawn" {
  import type { spawn, spawnSync } from "node:child_process";

  const crossSpawn: typeof spawn & { sync: typeof spawnSync };
  export default crossSpawn;
}
