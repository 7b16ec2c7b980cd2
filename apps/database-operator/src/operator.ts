import { defineClaimDefaulter } from "@keelson/claim-defaulting";
import { defineOperator } from "@keelson/operator";
import manifest from "../package.json" with { type: "json" };
import { claims } from "./claim-controller.ts";
import { databases } from "./database-controller.ts";
import { postgresServers } from "./postgres/index.ts";
import { DatabaseClaim, DatabaseClass } from "./resources.ts";

const defaulter = defineClaimDefaulter({
  claim: DatabaseClaim,
  class: DatabaseClass,
  shape: { patchFor: ({ metadata: { name } }) => ({ spec: { classRef: { name } } }) },
  // With one class kind, there is no rival to wait for.
  jitterer: () => 0,
});

export const operator = defineOperator({
  name: "database-operator",
  version: manifest.version,
  controllers: [claims, databases, defaulter],
  setup: () => postgresServers(),
});
