import {
  type InputOf,
  isRecord,
  type Kind,
  type MergePatchOf,
  type ObjectOf,
  type Selector,
  type Stored,
  type UntypedObject,
} from "@keelson/core";

/** Where a claim kind keeps its choice of class. */
export interface ClaimShape<Claim extends Kind = Kind, Class extends Kind = Kind> {
  /** A class is a default if any of these is exactly `"true"`. */
  defaultAnnotations: readonly string[];
  /** True for a claim to leave alone. Must hold once `patchFor` is applied. Sees invalid claims too. */
  isDecided: (claim: ObjectOf<Claim>) => boolean;
  /** With `undefined` the claim gets the default class. An empty selector fits every class. */
  selectorOf: (claim: ObjectOf<Claim>) => Selector | undefined;
  /** The merge patch that records the choice on the claim. */
  patchFor: (chosen: ObjectOf<Class>, claim: ObjectOf<Claim>) => MergePatchOf<InputOf<Claim>>;
}

function specField(claim: Stored, field: string): unknown {
  const { spec } = claim as UntypedObject;
  return isRecord(spec) ? (spec[field] ?? undefined) : undefined;
}

/** `spec.classRef`, `spec.resourceRef` and `spec.classSelector`, as Crossplane's resource claims had them. */
export const crossplaneShape = {
  defaultAnnotations: ["resourceclass.crossplane.io/is-default-class"],
  isDecided: (claim: Stored): boolean =>
    specField(claim, "classRef") !== undefined || specField(claim, "resourceRef") !== undefined,
  selectorOf: (claim: Stored): Selector | undefined =>
    specField(claim, "classSelector") as Selector | undefined,
  patchFor: ({ apiVersion, kind, metadata: { namespace, name, uid } }: Stored): object => ({
    spec: { classRef: { apiVersion, kind, ...(namespace && { namespace }), name, uid } },
  }),
} as const;
