import { normalize } from "pathe";
import picomatch from "picomatch/posix.js";
import { checkFileSize, type FileContent, type Repository } from "./files.ts";

export function uploadedRepository(upload: Record<string, FileContent>): Repository {
  const files = new Map(Object.entries(upload).map(([path, content]) => [normalize(path), content]));
  return {
    read(path) {
      const content = files.get(path);
      if (content !== undefined)
        checkFileSize(typeof content === "string" ? content.length : Math.floor(content.base64.length * 0.75) - 2);
      return content;
    },
    find(folder, glob) {
      const prefix = folder === "." ? "" : `${folder}/`;
      const matches = picomatch(glob);
      return [...files.keys()].filter((path) => path.startsWith(prefix) && matches(path.slice(prefix.length)));
    },
  };
}
