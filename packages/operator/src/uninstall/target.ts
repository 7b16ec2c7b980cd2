import type { Client, Kind, Stored } from "@keelson/core";
import type { AnyOperator } from "../operator.ts";

/** The installation to remove. */
export interface Target {
  client: Client;
  operator: AnyOperator;
  namespace: string;
  report: (line: string) => void;
}

/** What the manifests of any selection labelled, in every namespace. */
export async function listInstalled({ client, operator }: Target, kind: Kind): Promise<Stored[]> {
  const labelSelector = `app.kubernetes.io/name=${operator.name},keelson.dev/selection`;
  return (await client.list(kind, { labelSelector, metadataOnly: true })).items;
}

export function describe({ kind }: Kind, { metadata: { namespace, name } }: Stored): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

export async function remove({ client, report }: Target, kind: Kind, object: Stored): Promise<void> {
  const { name, namespace, uid } = object.metadata;
  await client.delete(kind, { name, namespace }, { preconditions: { uid } });
  report(`Deleted ${describe(kind, object)}`);
}
