import { z } from "zod";

export const config = z.object({
  stateDir: z
    .string()
    .min(1)
    .optional()
    .describe(
      "where clusters keep their data (default: keelson/clusters in XDG_STATE_HOME or ~/.local/state)",
    ),
  maxClusters: z.int().min(1).default(4).describe("how many clusters may exist at once"),
  advertiseAddress: z
    .ipv4()
    .refine((address) => address !== "0.0.0.0", "must be an address that clients can connect to")
    .default("127.0.0.1")
    .describe("the address of this machine on which API servers listen"),
  checkSeconds: z.int().min(1).max(3600).default(10).describe("the time between checks of each cluster"),
});

export type Config = z.output<typeof config>;
