import {
  type Duration,
  keyOf,
  LAST_APPLIED_ANNOTATION,
  type ObjectRef,
  type Stored,
} from "@keelson/operator";
import type { Cluster, Host } from "@keelson/runtime";
import { ServiceAccountIdentity } from "../identity/service-account.ts";

export interface Account {
  readonly identity: ServiceAccountIdentity;
  /** So watches are shared within an account, and never across. */
  readonly cluster: Cluster;
}

/** kubectl keeps a copy of the whole object in its metadata. */
function dropCopy(object: Stored): Stored {
  const { annotations } = object.metadata;
  if (annotations?.[LAST_APPLIED_ANNOTATION]) annotations[LAST_APPLIED_ANNOTATION] = "";
  return object;
}

/** Lends an account until `signal` fires. Its cluster is closed, and its token forgotten, when its last Patch goes. */
export type Accounts = (ref: ObjectRef, signal: AbortSignal) => Account;

export function accountsOf(host: Host, tokenLifetime: Duration | undefined): Accounts {
  const { clock } = host;
  // Watched namespaces limit the Patches, not what they reach.
  const assignment = { ...host.assignment, namespaces: [] };
  const inUse = new Map<string, Account & { users: number }>();
  const open = (ref: ObjectRef): Account => {
    const identity = new ServiceAccountIdentity(host.cluster.client, ref, {
      tokenLifetime,
      clock,
      signal: assignment.signal,
    });
    const { client } = identity;
    return {
      identity,
      cluster: host.openCluster({ client, assignment, narrowWatches: true, transform: dropCopy }),
    };
  };
  return (ref, signal) => {
    const account = inUse.get(keyOf(ref)) ?? { ...open(ref), users: 0 };
    inUse.set(keyOf(ref), account);
    account.users++;
    signal.addEventListener("abort", () => {
      if (--account.users === 0 && inUse.delete(keyOf(ref))) void account.cluster.close();
    });
    return account;
  };
}
