import { join, relative, sep } from "node:path";
import { styleText } from "node:util";
import { locateProject } from "../client/locate.ts";
import type { Place, Selection } from "../client/options.ts";
import { InvalidInput } from "../core/types/diagnostic.ts";
import type { Viewpoint } from "../report/rerun.ts";
import type { Paint } from "../report/terminal/index.ts";

/** Colours only where the stream is a terminal, subject to NO_COLOR and FORCE_COLOR. */
export function paintFor(stream: NodeJS.WriteStream): Paint {
  return (style, text) => styleText(style, text, { stream });
}

/** Shows a project's paths from the working directory, so that they can be opened and typed. */
export function viewpointOf(place: Place & Selection): Viewpoint {
  const { root, configFile } = locateProject(place);
  return {
    showPath: (path) => relative(place.cwd, join(root, path)).replaceAll(sep, "/"),
    findsConfig(file) {
      try {
        return locateProject({ ...place, config: undefined, paths: [join(root, file)] }).configFile === configFile;
      } catch (error) {
        if (error instanceof InvalidInput) return false;
        throw error;
      }
    },
  };
}
