import { getCondition, type InputOf, Secret } from "@keelson/core";
import type { ExploreEditsOptions, ExploreOptions, TestContext } from "@keelson/testing";
import { escapeIdentifier } from "pg";
import { expect, onTestFinished } from "vitest";
import { tokenOf } from "../../../apps/database-operator/src/binding.ts";
import { operator } from "../../../apps/database-operator/src/operator.ts";
import { Database, DatabaseClaim, DatabaseClass } from "../../../apps/database-operator/src/resources.ts";
import { secretValue } from "../../../apps/database-operator/src/server.ts";
import { startPostgres } from "../../../scripts/demo/postgres.ts";
import { sql } from "../../database/server-access.ts";
import { edits, type ExploredApp, faults } from "../exploration.ts";

const DATABASES = "SELECT datname AS name, datallowconn FROM pg_database WHERE datname ~ '^test_' ORDER BY 1";
const ROLES = `SELECT rolname AS name, rolcanlogin, rolpassword IS NOT NULL AS has_password
  FROM pg_authid WHERE rolname ~ '^test_' ORDER BY 1`;

const at = ({ namespace }: TestContext, name: string) => ({ namespace, name });
const namesOf = (rows: Record<string, unknown>[]) => rows.map(({ name }) => String(name));

/** A server, and a class for each reclaim policy. */
async function useServer() {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const query = (statement: string) => sql(postgres.url, statement);
  // A tenant's name holds the run's namespace and a hash of the claim's uid.
  const byClaim = async (statement: string) =>
    (await query(statement)).map((row) => ({ ...row, name: String(row.name).split("_").at(-2) }));

  const options = {
    operator,
    async before(t: TestContext) {
      const serverSecretRef = at(t, "server");
      await t.client.create(Secret, { metadata: serverSecretRef, stringData: { url: postgres.limitedUrl } });
      for (const reclaimPolicy of ["Delete", "Retain"] as const) {
        const name = reclaimPolicy.toLowerCase();
        await t.client.create(DatabaseClass, {
          metadata: { name, labels: { policy: name } },
          spec: { serverSecretRef, reclaimPolicy },
        });
      }
    },
    outside: {
      async reset() {
        for (const name of namesOf(await query(DATABASES)))
          await query(`DROP DATABASE ${escapeIdentifier(name)} WITH (FORCE)`);
        for (const name of namesOf(await query(ROLES))) await query(`DROP ROLE ${escapeIdentifier(name)}`);
      },
      snapshot: async () => ({ databases: await byClaim(DATABASES), roles: await byClaim(ROLES) }),
    },
  };
  return { postgres, query, options };
}

/** A claim under each reclaim policy is made, one's Secret is renamed, and both are deleted. */
async function databaseScenario(): Promise<ExploreOptions> {
  const { postgres, query, options } = await useServer();
  return {
    ...options,
    steps: [
      (t) =>
        t.client.create(DatabaseClaim, {
          metadata: at(t, "scratch"),
          spec: { classSelector: { matchLabels: { policy: "delete" } } },
        }),
      (t) =>
        t.client.patch(DatabaseClaim, at(t, "scratch"), {
          type: "merge",
          body: { spec: { writeConnectionSecretToRef: { name: "login" } } },
        }),
      (t) => t.client.delete(DatabaseClaim, at(t, "scratch")),
      (t) =>
        t.client.create(DatabaseClaim, { metadata: at(t, "orders"), spec: { classRef: { name: "retain" } } }),
      async (t) => {
        // A claim that goes before its Database exists rightly leaves nothing to retain.
        expect((await t.client.list(Database)).items).not.toEqual([]);
        await t.client.delete(DatabaseClaim, at(t, "orders"));
      },
    ],
    invariants: {
      "each claim is ready, and its Secret logs in": async (t) => {
        for (const claim of (await t.client.list(DatabaseClaim, { namespace: t.namespace })).items) {
          expect(getCondition(claim, "Ready")?.reason).toBe("Available");
          const name = claim.spec.writeConnectionSecretToRef?.name ?? claim.metadata.name;
          const url = secretValue(await t.client.get(Secret, at(t, name)), "url");
          expect(new URL(url).port).toBe(String(postgres.port));
          await sql(url, "SELECT 1");
        }
      },
      "a Database has its claim's token, and none once released": async (t) => {
        for (const database of (await t.client.list(Database)).items) {
          const { claimRef } = database.spec;
          const claim = claimRef && (await t.client.get(DatabaseClaim, claimRef));
          expect(tokenOf(database)).toBe(claim && (tokenOf(claim) ?? "a token"));
        }
      },
      "the server holds just what the Databases record, and only bound ones can log in": async (t) => {
        const { items } = await t.client.list(Database);
        const tenants = (records: typeof items) => records.map(({ spec }) => spec.tenant.name).toSorted();
        const roles = await query(ROLES);
        expect(namesOf(await query(DATABASES))).toEqual(tenants(items));
        expect(namesOf(roles)).toEqual(tenants(items));
        expect(namesOf(roles.filter((role) => role.rolcanlogin))).toEqual(
          tenants(items.filter(({ status }) => status?.bindingPhase === "Bound")),
        );
      },
    },
  };
}

const selecting = (policy: string) => ({ matchLabels: { policy } });

/** Only classes under `Delete` are named, since `Retain` is meant to leave something behind. */
async function claimSpecs(
  spec: InputOf<typeof DatabaseClaim>["spec"],
): Promise<ExploreEditsOptions<typeof DatabaseClaim>> {
  const { options } = await useServer();
  return {
    ...options,
    async before(t) {
      await options.before(t);
      await t.client.create(DatabaseClass, {
        metadata: { name: "other", labels: { policy: "other" } },
        spec: { serverSecretRef: at(t, "server"), reclaimPolicy: "Delete" },
      });
    },
    kind: DatabaseClaim,
    from: { spec },
    values: {
      "spec.classRef.name": ["delete", "other", "absent"],
      "spec.classSelector": ["delete", "other", "absent"].map(selecting),
      // "server" is someone else's.
      "spec.writeConnectionSecretToRef.name": ["login", "sample", "server", "a".repeat(253)],
    },
    // The operator fills it in, and from then on the server refuses a change.
    exclude: ["spec.resourceRef"],
  };
}

export const databaseApp: ExploredApp = {
  operator,
  explorations: {
    faults: faults(databaseScenario, [
      "merge steps 1-2",
      "merge steps 2-3",
      "crash-after patch DatabaseClaim/status #1, step 1",
      "lose-response patch DatabaseClaim/status #1, step 4",
    ]),
    edits: edits(() => claimSpecs({ classRef: { name: "delete" } })),
    "selector-edits": edits(() => claimSpecs({ classSelector: selecting("delete") })),
  },
};
