import type { Duration } from "@keelson/core";
import type { TestedOperator } from "../cluster/installation.ts";
import type { SessionOptions, TestContext } from "../cluster/session.ts";
import type { TestCluster } from "../cluster/test-cluster.ts";

export type Step = (t: TestContext) => unknown;

export interface ExploreOptions extends SessionOptions {
  operator: TestedOperator;
  /** What a user does. The operator settles after each. */
  steps: readonly Step[];
  /** Runs before the operator starts, and is never perturbed: for objects that are there already. */
  before?: Step;
  /** Default: one of its own, which takes a few seconds to start. */
  cluster?: TestCluster;
  /** By name. Checked whenever a step has settled; one fails by throwing or returning false. */
  invariants?: Readonly<Record<string, Step>>;
  /** State beyond Kubernetes. `reset` precedes each run, and the snapshot is compared like an object. */
  outside?: { reset?: Step; snapshot?: Step };
  /** Orders the runs, varies their timing, and picks the pairs and the fields to edit. Default: 0, which adds no delays. */
  seed?: number;
  /** Stops starting perturbed runs at any of these limits. Default: none. */
  budget?: { runs?: number; time?: Duration; failures?: number };
  /** The id of one perturbation, to replay it alone. */
  only?: string;
  /** Leaves out the perturbations whose id it accepts, such as `(id) => id.startsWith("restore")`. */
  skip?: (id: string) => boolean;
  /** How many second faults are tried after each first one, on average. `Infinity` tries all. Default: 1/3. */
  pairs?: number;
  /** Runs at once. Default: 1 with `outside`, `services`, `allNamespaces`, webhooks or cluster-scoped writes, else 4. */
  concurrency?: number;
  /** Default: a line on standard error every 5 s. */
  onProgress?: (progress: { done: number; total: number; failures: number }) => void;
  signal?: AbortSignal;
}
