import { isApiError } from "@keelson/core";
import type { TestCluster } from "../cluster/test-cluster.ts";
import { removeClusterScoped } from "../explorer/run.ts";
import type { ExploreEditsOptions } from "./options.ts";
import { type Accepts, canonical } from "./plan-edits.ts";
import { objectWith } from "./play.ts";

/** Keeps the start of a huge schema's exploration short. Later values are taken as drawn. */
const MOST_DRY_RUNS = 1000;

/** Lends `use` a dry run of CEL rules, webhooks and refinements, none of which a generator knows. */
export async function withAcceptance<T>(
  cluster: TestCluster,
  options: ExploreEditsOptions,
  use: (accepts: Accepts) => Promise<T>,
): Promise<T> {
  const { kind, operator, signal } = options;
  const session = await cluster.openSession(operator, options);
  const answers = new Map<string, boolean>();
  const ask = async (spec: unknown): Promise<boolean> => {
    const object = objectWith(spec, options, session.context.namespace);
    try {
      await kind.validate?.(await cluster.client.create(kind, object, { dryRun: true, strict: true }));
      return true;
    } catch (error) {
      // A webhook that fails has a bug, which this spec should be kept to show.
      return isApiError(error, 500);
    }
  };
  try {
    await options.outside?.reset?.(session.context);
    await options.before?.(session.context);
    // It serves the webhooks.
    await session.start();
    return await use(async (spec) => {
      signal?.throwIfAborted();
      const key = canonical(spec);
      if (!answers.has(key) && answers.size < MOST_DRY_RUNS) answers.set(key, await ask(spec));
      return answers.get(key) ?? true;
    });
  } finally {
    await session.stop();
    if (session.inventory.wroteClusterScoped) await removeClusterScoped(session, cluster.client);
  }
}
