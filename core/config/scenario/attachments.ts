import mime from "mime/lite";
import { basename } from "pathe";
import * as z from "zod";
import type { AttachedFile } from "../../play/plan.ts";
import { digest } from "../../util/digest.ts";
import type { Compilation } from "../config.ts";
import type { Located } from "../yaml/located.ts";

const DOCUMENTS = /^(application\/pdf|image\/(png|jpeg|gif|webp))$/;

/** Puts each file's bytes in the plan once, however many scenarios send it. */
export function readAttachments(
  names: string[],
  namedAt: Located,
  { files, problems, attachments }: Compilation,
): AttachedFile[] {
  return names.flatMap((name, index) => {
    const where = namedAt.at(index);
    const path = files.resolve(name, where);
    const content = path && files.content(path, where);
    if (!path || content === undefined) return [];
    const type = mime.getType(path) ?? "";
    if (typeof content !== "string" && !DOCUMENTS.test(type)) {
      problems.at(where, `${path} cannot be attached`, "attach a PDF, a PNG, JPEG, GIF or WebP image, or UTF-8 text");
      return [];
    }
    const base64 =
      typeof content === "string" ? z.util.uint8ArrayToBase64(new TextEncoder().encode(content)) : content.base64;
    const key = digest(base64);
    attachments[key] = base64;
    return {
      name: basename(path),
      media_type: DOCUMENTS.test(type) || type.startsWith("text/") ? type : "text/plain",
      digest: key,
    };
  });
}
