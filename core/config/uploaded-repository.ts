export { uploadedRepository } from "./files.ts";
