import type { InputOf, Kind } from "@keelson/core";
import type { Difference } from "../explorer/end-state.ts";
import type { ExploreOptions } from "../explorer/options.ts";

/** A field is named by its path, such as `spec.route.host`. `spec.ports[]` stands for a list's items. */
export interface ExploreEditsOptions<K extends Kind = Kind> extends Omit<
  ExploreOptions,
  "steps" | "invariants" | "seed" | "budget" | "only" | "skip" | "pairs"
> {
  /** One from `defineResource`, whose schema gives the edits. */
  kind: K;
  /** A sample that works. Each run creates it in a namespace of its own, and by default as `sample`. */
  from: Partial<InputOf<K>>;
  /** By field: the values to try, in place of generated ones. */
  values?: Readonly<Record<string, readonly unknown[]>>;
  /** Fields that are not edited, nor is anything inside them. */
  exclude?: readonly string[];
  /** Whether a difference is meant, such as a count of releases or a volume that is kept. */
  ignore?: (difference: Difference) => boolean;
  /** Chooses the generated values and the order of the edits. Default: 0. */
  seed?: number;
  /** Stops starting edits at any of these limits. `runs` counts edits. Default: none. */
  budget?: ExploreOptions["budget"];
  /** One edit, as the spec before it and after it, to replay it alone. */
  only?: { before: object; after: object };
}
