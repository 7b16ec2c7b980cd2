import { isRecord, type Stored, stringifyJson } from "@keelson/core";
import { CONTENT_ANNOTATION } from "@keelson/runtime/internal";

/** By object, then by field path: the value as JSON. */
export type EndState = Map<string, Map<string, string>>;

export interface Difference {
  /** `Kind name`, or `outside`. */
  object: string;
  /** Empty when the whole object is missing or extra. */
  path: string;
  expected: string | undefined;
  actual: string | undefined;
}

const UID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z/g;
/** A holder's label is a digest of the held object's namespace and name. */
const HOLD = /(?<=holds\.keelson\.dev\/)[0-9a-f]{20}/g;
/** Bookkeeping, which tells of the writes and not of what they achieved. */
const IGNORED = new Set([
  ".metadata.resourceVersion",
  ".metadata.generation",
  ".metadata.managedFields",
  `.metadata.annotations.${CONTENT_ANNOTATION}`,
]);

function flatten(
  root: unknown,
  mask: (text: string) => string,
  generation: number | undefined,
): Map<string, string> {
  const fields = new Map<string, string>();
  const visit = (value: unknown, path: string): void => {
    if (IGNORED.has(path) || value === undefined) return;
    if (value instanceof Map) return visit(Object.fromEntries(value), path);
    if (value instanceof Set) return visit([...value], path);
    if (Array.isArray(value)) {
      // The order of conditions and finalizers depends on who wrote first.
      const items: unknown[] = path.endsWith(".finalizers")
        ? value.toSorted((a, b) => String(a).localeCompare(String(b)))
        : value;
      const nameOf = (item: unknown): unknown => path.endsWith(".conditions") && isRecord(item) && item.type;
      items.forEach((item, index) => visit(item, `${path}[${(nameOf(item) as string) || index}]`));
    } else if (isRecord(value) && !(value instanceof Date)) {
      for (const [key, field] of Object.entries(value)) visit(field, `${path}.${mask(key)}`);
    } else if (path.endsWith(".observedGeneration"))
      fields.set(path, value === generation ? "current" : "outdated");
    else fields.set(path, mask(stringifyJson(value)));
  };
  visit(root, "");
  return fields;
}

/** Times, uids and the namespace differ in every run, and are masked wherever they stand. */
function maskFor(objects: readonly Stored[], namespace: string): (text: string) => string {
  const generated = objects.filter(
    ({ metadata }) => metadata.generateName && metadata.name.startsWith(metadata.generateName),
  );
  return (text) =>
    generated
      .reduce((masked, { metadata }) => masked.replaceAll(metadata.name, `${metadata.generateName}*`), text)
      .replaceAll(namespace, "<namespace>")
      .replaceAll(UID, "<uid>")
      .replaceAll(HOLD, "<held>")
      .replaceAll(TIME, "<time>");
}

/** By `Kind name`, which is the same in every run. Of those that share one, the last. */
export function nameObjects(objects: readonly Stored[], namespace: string): Map<string, Stored> {
  const mask = maskFor(objects, namespace);
  return new Map(objects.map((object) => [`${object.kind} ${mask(object.metadata.name)}`, object]));
}

export function captureEndState(objects: readonly Stored[], outside: unknown, namespace: string): EndState {
  const mask = maskFor(objects, namespace);
  const entries = objects
    .map((object) => ({
      name: `${object.kind} ${mask(object.metadata.name)}`,
      fields: flatten(object, mask, object.metadata.generation),
    }))
    .sort((a, b) => (JSON.stringify([...a.fields]) < JSON.stringify([...b.fields]) ? -1 : 1));
  const state: EndState = new Map();
  for (const { name, fields } of entries) addUnique(state, name, fields);
  if (outside !== undefined) state.set("outside", flatten(outside, mask, undefined));
  return state;
}

function addUnique(state: EndState, name: string, fields: Map<string, string>): void {
  let unique = name;
  for (let copy = 2; state.has(unique); copy++) unique = `${name} (${copy})`;
  state.set(unique, fields);
}

function differences(expected: EndState, actual: EndState): Difference[] {
  const found: Difference[] = [];
  for (const object of new Set([...expected.keys(), ...actual.keys()])) {
    const [wanted, got] = [expected.get(object), actual.get(object)];
    if (!wanted || !got) {
      found.push({ object, path: "", expected: wanted && "present", actual: got && "present" });
      continue;
    }
    for (const path of new Set([...wanted.keys(), ...got.keys()])) {
      if (wanted.get(path) !== got.get(path))
        found.push({ object, path, expected: wanted.get(path), actual: got.get(path) });
    }
  }
  return found;
}

/** Learns from two clean runs what is left to chance, and compares other runs with them apart from that. */
export class Reference {
  /** `object path` of each field whose value is not compared. */
  readonly masked: readonly string[];
  readonly #expected: EndState;
  readonly #stableNames: ReadonlySet<string>;
  readonly #randomKinds: ReadonlySet<string>;
  /** Whether the field's presence varies too. */
  readonly #chance = new Map<string, boolean>();

  constructor(first: EndState, second: EndState) {
    this.#stableNames = new Set(first.keys().filter((name) => second.has(name)));
    this.#randomKinds = new Set(
      first
        .keys()
        .filter((name) => !second.has(name))
        .map(kindOf),
    );
    this.#expected = this.#pairUp(first);
    for (const { object, path, expected, actual } of differences(this.#expected, this.#pairUp(second))) {
      this.#chance.set(`${object} ${path}`, expected === undefined || actual === undefined);
    }
    this.masked = [...this.#chance.keys()];
  }

  compare(state: EndState): Difference[] {
    return differences(this.#expected, this.#pairUp(state)).filter(({ object, path, expected, actual }) => {
      const mayBeAbsent = this.#chance.get(`${object} ${path}`);
      return mayBeAbsent === undefined || (!mayBeAbsent && (expected === undefined || actual === undefined));
    });
  }

  /** Objects whose names are random are matched by kind and by the fields that they have. */
  #pairUp(state: EndState): EndState {
    const paired: EndState = new Map();
    const shapeOf = (fields: Map<string, string>): string =>
      JSON.stringify([...fields].filter(([path]) => path !== ".metadata.name"));
    for (const [name, fields] of [...state].sort(([, a], [, b]) => (shapeOf(a) < shapeOf(b) ? -1 : 1))) {
      const isRandom = !this.#stableNames.has(name) && this.#randomKinds.has(kindOf(name));
      addUnique(paired, isRandom ? `${kindOf(name)} *` : name, fields);
    }
    return paired;
  }
}

function kindOf(name: string): string {
  return name.split(" ")[0] ?? "";
}
