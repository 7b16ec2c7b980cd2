import {
  formatSelector,
  isTerminating,
  matchesSelector,
  messageOf,
  type Selector,
  type Stored,
  TerminalError,
} from "@keelson/core";

function newestFirst({ metadata: a }: Stored, { metadata: b }: Stored): number {
  const age = Date.parse(b.creationTimestamp ?? "") - Date.parse(a.creationTimestamp ?? "");
  return age || (a.name < b.name ? -1 : 1);
}

/** The newest default, then the lowest name: the rule that Kubernetes has for its own classes. */
export function chooseDefault(
  classes: readonly Stored[],
  annotations: readonly string[],
): Stored | undefined {
  const isDefault = ({ metadata }: Stored): boolean =>
    annotations.some((key) => metadata.annotations?.[key] === "true");
  return classes
    .filter((candidate) => !isTerminating(candidate) && isDefault(candidate))
    .toSorted(newestFirst)[0];
}

/** One of the classes that fit, at random, so that claims spread over them. */
export function chooseSelected(classes: readonly Stored[], selector: Selector): Stored | undefined {
  try {
    // Matching alone would pass over a malformed requirement.
    formatSelector(selector);
  } catch (cause) {
    throw new TerminalError(`Correct the class selector: ${messageOf(cause)}`, {
      reason: "InvalidClassSelector",
      cause,
    });
  }
  const fitting = classes.filter(
    (candidate) => !isTerminating(candidate) && matchesSelector(selector, candidate.metadata.labels),
  );
  return fitting[Math.floor(Math.random() * fitting.length)];
}
