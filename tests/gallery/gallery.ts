import { startTestCluster, type TestCluster } from "@keelson/testing";
import { crashes } from "./crashes.ts";
import { downtime } from "./downtime.ts";
import { editGallery } from "./edits.ts";
import { impatient, lostTimer, namedByUid, secondAttempt, trustedStatus } from "./hard-times.ts";
import { staleState } from "./stale-state.ts";
import { unobservedState } from "./unobserved-state.ts";

/** Each exhibit, with the perturbations that belong to its class of bug. */
export const gallery = [
  ...crashes.map((each) => ({
    ...each,
    foundBy: /^(crash-before|crash-after|stay-down|lose-response|refuse) /,
  })),
  ...downtime.map((each) => ({ ...each, foundBy: /^stay-down / })),
  ...staleState.map((each) => ({ ...each, foundBy: /^(hold-cache|old-view) / })),
  // A cache held over two steps delivers both at once, and so may hide the first as well. So may downtime.
  ...unobservedState.map((each) => ({ ...each, foundBy: /^(merge|hold-cache .*,) steps 1-2$|^stay-down / })),
  { ...trustedStatus, foundBy: /^(edit|delete)-child / },
  { ...namedByUid, foundBy: /^restore / },
  { ...impatient, foundBy: /^webhook-down / },
  { ...secondAttempt, foundBy: /^refuse /, scenario: { ...secondAttempt.scenario, pairs: Infinity } },
  { ...lostTimer, foundBy: /^crash-after / },
];

export function startGalleryCluster(): Promise<TestCluster> {
  return startTestCluster({ operators: [...gallery, ...editGallery].map(({ buggy }) => buggy) });
}
