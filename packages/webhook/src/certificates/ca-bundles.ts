import {
  type Client,
  type Clock,
  CustomResourceDefinition,
  type JsonPatchOperation,
  type Kind,
  type Logger,
  type MutatingWebhookConfiguration,
  type Stored,
} from "@keelson/core";
import { Informer } from "@keelson/informers";

/** A webhook configuration, or a CustomResourceDefinition with a conversion webhook. It need not exist. */
export interface CaBundleTarget {
  kind: Kind;
  name: string;
}

export interface TrustOptions {
  client: Client;
  /** Each needs `list`, `watch` and `patch`, which can be granted by name. */
  targets: readonly CaBundleTarget[];
  /** The names under which the API server reaches this server. Entries that point elsewhere are left alone. */
  hosts: readonly string[];
  logger?: Logger;
  clock?: Clock;
}

interface ClientConfig {
  url?: string;
  service?: { name: string; namespace: string };
  caBundle?: string;
}

function clientConfigsOf(kind: Kind, object: object): { path: string; config: ClientConfig }[] {
  if (kind.kind === CustomResourceDefinition.kind) {
    const config = (object as CustomResourceDefinition).spec.conversion?.webhook?.clientConfig;
    return config ? [{ path: "/spec/conversion/webhook/clientConfig", config }] : [];
  }
  return ((object as MutatingWebhookConfiguration).webhooks ?? []).map(({ clientConfig }, index) => ({
    path: `/webhooks/${index}/clientConfig`,
    config: clientConfig,
  }));
}

function hostOf({ url = "", service }: ClientConfig): string {
  if (service) return `${service.name}.${service.namespace}.svc`;
  return URL.parse(url)?.hostname.replace(/^\[|\]$/g, "") ?? "";
}

/** Gives the PEM that an entry should hold. */
export type WantedBundle = (present: string, object: Stored) => string;

/** Follows the objects that tell the API server whom to trust, and corrects them. */
export class CaBundles {
  readonly #options: TrustOptions;
  readonly #watched: { kind: Kind; informer: Informer<Kind> }[];
  readonly #reported = new Set<string>();

  constructor(options: TrustOptions, onChange: () => void) {
    const { client, targets, logger, clock } = options;
    this.#options = options;
    this.#watched = targets.map(({ kind, name }) => {
      const informer = new Informer({ client, kind, fieldSelector: `metadata.name=${name}`, logger, clock });
      informer.subscribe({ onEvent: onChange, onListed: onChange, onError: onChange });
      return { kind, informer };
    });
  }

  async run(signal: AbortSignal): Promise<void> {
    await Promise.all(this.#watched.map(({ informer }) => informer.run(signal)));
  }

  /** Each target has been read, or has failed to be. */
  get hasLooked(): boolean {
    return this.#watched.every(({ informer }) => informer.hasSynced || informer.error !== undefined);
  }

  /**
   * Takes the targets as they are now, and gives a function that corrects them and says if all were right already.
   * Read the bundle between the two: a replica that is behind then gets a conflict, and cannot undo another's write.
   */
  snapshot(): (wanted: WantedBundle, signal: AbortSignal) => Promise<boolean> {
    const isComplete = this.#watched.every(({ informer }) => informer.hasSynced && !informer.error);
    const objects = this.#watched.flatMap(({ kind, informer }) =>
      informer.list().map((object) => ({ kind, object })),
    );
    return async (wanted, signal) => {
      const writes = objects.flatMap(({ kind, object }) => {
        const { name, resourceVersion } = object.metadata;
        const corrections = this.#corrections(kind, object, wanted);
        if (corrections.length === 0) return [];
        const guard = { op: "replace", path: "/metadata/resourceVersion", value: resourceVersion } as const;
        const patch = { type: "json", body: [guard, ...corrections] } as const;
        return [this.#options.client.patch(kind, { name }, patch, { signal })];
      });
      await Promise.allSettled(writes);
      await Promise.all(writes);
      return isComplete && writes.length === 0;
    };
  }

  #corrections(kind: Kind, object: Stored, wanted: WantedBundle): JsonPatchOperation[] {
    const { hosts, logger } = this.#options;
    const entries = clientConfigsOf(kind, object);
    const ours = entries.filter(({ config }) => hosts.includes(hostOf(config)));
    const subject = `${kind.kind} ${object.metadata.name}`;
    if (ours.length > 0) this.#reported.delete(subject);
    else if (!this.#reported.has(subject)) {
      this.#reported.add(subject);
      logger?.warn(
        `${subject} does not point here: give "manifests" and "run" the same --webhook-url and --namespace`,
        {
          expected: hosts,
          found: entries.map(({ config }) => hostOf(config)),
        },
      );
    }
    return ours.flatMap(({ path, config }) => {
      const present = Buffer.from(config.caBundle ?? "", "base64").toString();
      const bundle = wanted(present, object);
      if (bundle === present) return [];
      return [{ op: "add", path: `${path}/caBundle`, value: Buffer.from(bundle).toString("base64") }];
    });
  }
}
