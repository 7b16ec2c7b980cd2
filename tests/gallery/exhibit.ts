import type { Kind } from "@keelson/core";
import type { ExploreOptions, Step, TestCluster, TestedOperator } from "@keelson/testing";

type Controller = TestedOperator["controllers"][number];
type Scenario = Pick<ExploreOptions, "steps" | "before" | "invariants" | "outside" | "pairs">;

/** An operator with a bug, its mended twin, and the steps that both are given. */
export interface Exhibit {
  name: string;
  buggy: TestedOperator;
  mended: TestedOperator;
  scenario: Scenario;
}

export function exhibit(
  name: string,
  { buggy, mended, ...scenario }: Scenario & { buggy: Controller; mended: Controller },
): Exhibit {
  return {
    name,
    buggy: { name, controllers: [buggy] },
    mended: { name: `${name}-mended`, controllers: [mended] },
    scenario,
  };
}

/** Outside state is kept by namespace, so runs may overlap. */
export function optionsFor(cluster: TestCluster, { scenario }: Exhibit): Omit<ExploreOptions, "operator"> {
  return { ...scenario, cluster, concurrency: 4 };
}

export const API = { group: "gallery.example.com", version: "v1" } as const;

/** A step that creates the object `a`. */
export function create(kind: Kind, spec: object): Step {
  return ({ client, namespace }) => {
    const object = { metadata: { name: "a", namespace }, spec };
    return client.create(kind, object);
  };
}

/** A step that merges `spec` into the object `a`. */
export function edit(kind: Kind, spec: object): Step {
  return ({ client, namespace }) =>
    client.patch(kind, { name: "a", namespace }, { type: "merge", body: { spec } });
}

/** Stands for a system beyond Kubernetes, with one account for each namespace. */
export class OutsideSystem<State> {
  readonly #accounts = new Map<string | undefined, State>();
  readonly #open: () => State;

  constructor(open: () => State) {
    this.#open = open;
  }

  of({ namespace }: { namespace?: string | undefined }): State {
    const state = this.#accounts.get(namespace) ?? this.#open();
    this.#accounts.set(namespace, state);
    return state;
  }
}
