import { draw } from "./random.ts";

/** The `occurrence`th action with this label during one step. Steps count from 1; start-up is step 0. */
export interface Point {
  step: number;
  label: string;
  occurrence: number;
}

/** These are over at once, so they can follow any other. */
const BRIEF_FAULTS = ["crash-before", "crash-after", "lose-response", "refuse"] as const;
/** `stay-down` is a `crash-after` with no restart until the next step has been taken. */
const ACTION_FAULTS = [...BRIEF_FAULTS, "stay-down"] as const;
/** Every id ends in a step's number, and an effect's name may hold a plus. */
const BETWEEN_FAULTS = /(?<=steps? [\d-]+) \+ /;

/** As the `target` of `webhook-down`. No kind has this name. */
export const OWN_WEBHOOKS = "own";

export type ActionFault = { type: (typeof ACTION_FAULTS)[number] } & Point;

export type Perturbation =
  | ActionFault
  /** The resource's cache stands still from before step `step` until `through` has settled. */
  | { type: "hold-cache"; resource: string; step: number; through: number }
  /** After `step`, a restart in which the resource's cache starts as it was before `from`. */
  | { type: "old-view"; resource: string; from: number; step: number }
  /** The operator sees only the state after this step and the next. */
  | { type: "merge"; step: number }
  /** Until the step has settled, every write to a kind or subresource fails. */
  | { type: "webhook-down"; target: string; step: number }
  /** These four come once the step has settled. `child` is `Kind name`. */
  | { type: "edit-child" | "edit-metadata" | "delete-child"; child: string; step: number }
  | { type: "restore"; step: number };

/** What one run injects. The second strikes while the operator recovers from the first. */
export type Faults = readonly [] | readonly [Perturbation] | readonly [Perturbation, ActionFault];

/** What the clean runs did. */
export interface Survey {
  points: readonly Point[];
  resources: readonly string[];
  /** For each step, the children that stand after it and that the operator is to keep as they are. */
  children: readonly (readonly string[])[];
  /** For each step, those of the children on which the author set a label or an annotation. */
  labelled: readonly (readonly string[])[];
  hasWebhooks: boolean;
}

function idOfOne(perturbation: Perturbation): string {
  const { type, step } = perturbation;
  switch (type) {
    case "hold-cache":
      return `${type} ${perturbation.resource}, steps ${step}-${perturbation.through}`;
    case "old-view":
      return `${type} ${perturbation.resource}, steps ${perturbation.from}-${step}`;
    case "merge":
      return `${type} steps ${step}-${step + 1}`;
    case "webhook-down":
      return `${type} ${perturbation.target}, step ${step}`;
    case "edit-child":
    case "edit-metadata":
    case "delete-child":
      return `${type} ${perturbation.child}, step ${step}`;
    case "restore":
      return `${type} step ${step}`;
    default:
      return `${type} ${perturbation.label} #${perturbation.occurrence}, step ${step}`;
  }
}

/** Readable, and what `only` takes. */
export function idOf(faults: Faults): string {
  return faults.map(idOfOne).join(" + ");
}

/** The fault that an id aims at a write or effect. A racy clean run may not have had that action this time. */
function parseActionFault(id: string): ActionFault | undefined {
  const [, name, label = "", occurrence, step] = /^(\S+) (.+) #(\d+), step (\d+)$/.exec(id) ?? [];
  const type = ACTION_FAULTS.find((each) => each === name);
  return type && { type, label, occurrence: Number(occurrence), step: Number(step) };
}

/** The opposite of `idOf`. */
export function parseFaults(id: string, plan: readonly Perturbation[]): Faults | undefined {
  const [firstId = "", secondId, ...rest] = id.split(BETWEEN_FAULTS);
  const first = plan.find((each) => idOfOne(each) === firstId) ?? parseActionFault(firstId);
  if (!first || rest.length > 0) return undefined;
  if (secondId === undefined) return [first];
  const second = parseActionFault(secondId);
  return second && [first, second];
}

/** Such as `ConfigMap` or `Greeting/status`. An effect has none. */
export function targetOf({ label }: Pick<Point, "label">): string | undefined {
  return /^[a-z]+ ([^"]+)$/.exec(label)?.[1];
}

/** Every single perturbation, each once. */
export function planPerturbations({
  points,
  resources,
  children,
  labelled,
  hasWebhooks,
}: Survey): Perturbation[] {
  const steps = children.length;
  const plan: Perturbation[] = [];
  for (const point of points) {
    const { step } = point;
    for (const type of ACTION_FAULTS) if (type !== "stay-down" || step < steps) plan.push({ type, ...point });
    const target = targetOf(point);
    if (target && step > 0) plan.push({ type: "webhook-down", target, step });
  }
  for (let step = 1; step <= steps; step++) {
    // With the next step in the window, what one step changed is still unseen when the next one acts.
    const windows = step < steps ? [step, step + 1] : [step];
    for (const resource of resources) {
      plan.push(...windows.map((through) => ({ type: "hold-cache", resource, step, through }) as const));
      // Before the first step there is nothing to see.
      for (const from of [step, step - 1])
        if (from > 1) plan.push({ type: "old-view", resource, from, step });
    }
    if (step < steps) plan.push({ type: "merge", step });
    if (hasWebhooks) plan.push({ type: "webhook-down", target: OWN_WEBHOOKS, step });
    for (const child of children[step - 1] ?? [])
      plan.push({ type: "edit-child", child, step }, { type: "delete-child", child, step });
    for (const child of labelled[step - 1] ?? []) plan.push({ type: "edit-metadata", child, step });
    plan.push({ type: "restore", step });
  }
  return [...new Map(plan.map((each) => [idOfOne(each), each])).values()];
}

export function shuffle(seed: number, runs: readonly Faults[]): Faults[] {
  return runs
    .map((faults) => ({ faults, place: draw(seed, idOf(faults)) }))
    .sort((a, b) => a.place - b.place)
    .map(({ faults }) => faults);
}

/** On average `count` pairs. `recovery` is what the operator did after the first fault, which no clean run shows. */
export function planPairs(
  first: Perturbation,
  recovery: readonly Point[],
  { seed, count }: { seed: number; count: number },
): Faults[] {
  const pairs = recovery
    .filter(({ step }) => step === recovery[0]?.step)
    .flatMap((point) => BRIEF_FAULTS.map((type) => [first, { type, ...point }] as const));
  return shuffle(seed, pairs).slice(0, Math.floor(count + draw(seed, "pairs", idOfOne(first))));
}
