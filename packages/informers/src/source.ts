import { type Client, formatSelector, type Kind, type Scope, type Stored } from "@keelson/core";

/** Which objects to follow, and as whom. */
export interface Source<K extends Kind = Kind> extends Scope {
  client: Pick<Client, "listPages" | "watch">;
  kind: K;
  /** Objects then hold only `apiVersion`, `kind` and `metadata`. Default: false. */
  metadataOnly?: boolean;
  /** With true, a kind that the server does not have is logged once, and not as an error. Default: false. */
  optional?: boolean;
  /** A selector that the informer applies itself. Nothing is kept of what it refuses. Default: all are admitted. */
  admits?: (object: Stored) => boolean;
  /**
   * Lets an informer's first list come from the server's cache, if that has reached this version. On an older etcd
   * that is several times faster, but it comes in one page. Default: the first list shows the current state.
   */
  notOlderThan?: string;
}

const UNESCAPED_COMMA = /(?<!\\),/;

/** One spelling for equal scopes. Throws on an invalid label selector. */
export function canonicalScope({ kind, namespace, labelSelector, fieldSelector }: Source): Scope {
  return {
    namespace: kind.namespaced ? namespace : undefined,
    labelSelector: formatSelector(labelSelector ?? "") || undefined,
    fieldSelector: fieldSelector || undefined,
  };
}

/** Equal for two sources that ask a client for the same objects in the same form. */
export function sharingKey(source: Source): string {
  const { namespace, labelSelector, fieldSelector } = canonicalScope(source);
  const fields = fieldSelector?.split(UNESCAPED_COMMA).sort();
  const { kind, metadataOnly = false } = source;
  return JSON.stringify([kind.apiVersion, kind.plural, metadataOnly, namespace, labelSelector, fields]);
}
