import * as z from "zod";

/** The body of `POST /v1/verifications`. */
export const verifyRequest = z.strictObject({
  project: z.string().min(1).max(255).optional(),
  config: z.string(),
  suite: z.string(),
  agent_digest: z.string(),
  suite_digest: z.string(),
  trials: z.record(z.string(), z.int().min(1)).describe("How many trials each scenario asks for today, by name."),
});
export type VerifyRequest = z.infer<typeof verifyRequest>;

export const verification = z.object({
  verified: z.boolean(),
  earlier: z.boolean().describe("This agent was verified before, which holds whatever has happened since."),
  run_id: z.string().nullable().describe("The run that the answer rests on. It may have been deleted."),
  agent_digest: z.string(),
  reasons: z.array(z.string()).describe("Why it is not verified."),
});
export type Verification = z.infer<typeof verification>;
