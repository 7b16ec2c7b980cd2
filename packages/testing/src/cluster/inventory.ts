import { type Client, isApiError, type Kind, type ObjectRef, type Stored } from "@keelson/core";
import { objectId, resourceOf } from "@keelson/core/internal";
import { awaitsCollection } from "./garbage.ts";

/** The objects that one session deals with, and who made them. */
export class Inventory {
  readonly createdUids = new Set<string>();
  /** Of what the test has created or changed. */
  readonly uidsWrittenByTest = new Set<string>();
  wroteClusterScoped = false;
  readonly #admin: Client;
  readonly #namespace: string;
  readonly #kinds: Map<string, Kind>;
  readonly #ensured = new Set<string>();

  constructor(admin: Client, namespace: string, declared: readonly Kind[]) {
    this.#admin = admin;
    this.#namespace = namespace;
    this.#kinds = new Map(declared.map((kind) => [resourceOf(kind), kind]));
  }

  /** The kinds that the operator declares, and those that anyone has written. */
  get kinds(): Kind[] {
    return [...this.#kinds.values()];
  }

  /** For one of `listObjects`. */
  kindOf(object: Stored): Kind {
    const found = this.kinds.find(
      ({ apiVersion, kind }) => apiVersion === object.apiVersion && kind === object.kind,
    );
    if (!found) throw new TypeError(`${object.kind} is not among the kinds that are listed`);
    return found;
  }

  /** Whether `ctx.ensure` made it. */
  isEnsured(object: Stored): boolean {
    return this.#ensured.has(objectId(object, object.metadata));
  }

  noteEnsured(kind: Kind, ref: ObjectRef): void {
    this.#ensured.add(objectId(kind, ref));
  }

  noteWrite(kind: Kind, createdUid: string | undefined): void {
    this.wroteClusterScoped ||= !kind.namespaced;
    if (createdUid) this.createdUids.add(createdUid);
    if (!this.#kinds.has(resourceOf(kind))) this.#kinds.set(resourceOf(kind), kind);
  }

  /** The objects of `kinds`: those in the namespace, and all cluster-scoped ones. */
  async listObjects(options: { metadataOnly?: boolean } = {}): Promise<Stored[]> {
    const lists = this.kinds.map((kind) =>
      this.#admin.list(kind, { ...options, namespace: this.#namespace }).catch((error: unknown) => {
        if (isApiError(error, 404)) return { items: [] };
        throw error;
      }),
    );
    return (await Promise.all(lists)).flatMap(({ items }) => items);
  }

  /** Cluster-scoped objects count only if this session created them. Others are the cluster's own, or another test's. */
  async listOwnObjects(): Promise<Stored[]> {
    return (await this.listObjects()).filter(
      ({ metadata }) => metadata.namespace !== undefined || this.createdUids.has(metadata.uid),
    );
  }

  /** Whether the garbage collector has work left. */
  async awaitsCollection(): Promise<boolean> {
    return awaitsCollection(await this.listObjects({ metadataOnly: true }), this.kinds);
  }
}
