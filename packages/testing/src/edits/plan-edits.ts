import { ConfigurationError, isRecord, type JSONSchemaProps } from "@keelson/core";
import * as fc from "fast-check";
import { draw } from "../explorer/random.ts";
import { fits } from "./fits.ts";
import {
  alternativesOf,
  boundaryValues,
  type Choices,
  collections,
  type Field,
  identityIn,
  isExcluded,
  isWithin,
  listedValues,
  memberOf,
  ordinaryValues,
  propertiesOf,
} from "./values.ts";

/** Two specs that differ in one field. */
export interface Edit {
  field: string;
  /** Such as `spec.replicas: 1 -> 3`. */
  id: string;
  before: unknown;
  after: unknown;
}

export interface PlannedEdit extends Edit {
  /** Its first value under `seed` is this edit, and shrinks to smaller ones. */
  origin?: { edits: fc.Arbitrary<Edit>; seed: number };
}

export type Accepts = (spec: unknown) => Promise<boolean>;

interface PlanOptions extends Choices {
  seed?: number | undefined;
  /** A value that it turns down is drawn again. */
  accepts?: Accepts;
}

/** A field's place in a spec. */
interface Site extends Field {
  isRequired: boolean;
  value: unknown;
  /** The whole spec with this value here. `undefined` unsets the field. */
  put: (value: unknown) => unknown;
  /** Whether this value would give an enclosing list two items of one name. */
  clashes: (value: unknown) => boolean;
}

const LONGEST_SHOWN = 80;
const MOST_DRAWS = 10;
const MOST_MEMBERS = 8;
const MOST_SUGGESTED = 30;

/** JSON in which the order of keys does not count. */
export function canonical(value: unknown): string {
  const sorted = (_: string, each: unknown): unknown =>
    isRecord(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) : each;
  return JSON.stringify(value, sorted) ?? "unset";
}

function show(value: unknown): string {
  const text = canonical(value);
  return text.length > LONGEST_SHOWN
    ? `${text.slice(0, LONGEST_SHOWN)}... (${text.length} characters)`
    : text;
}

export function editAt({ name, put }: Pick<Site, "name" | "put">, from: unknown, to: unknown): Edit {
  const specWith = (value: unknown): unknown => JSON.parse(canonical(put(value)));
  return {
    field: name,
    id: `${name}: ${show(from)} -> ${show(to)}`,
    before: specWith(from),
    after: specWith(to),
  };
}

/** Each field that can be edited, the outer ones first. */
function fieldsIn(field: Field, choices: Choices): string[] {
  if (listedValues(field, choices)) return [field.name];
  const inner = [...propertiesOf(field), memberOf(field) ?? []].flat();
  return [field.name, ...inner.flatMap((each) => fieldsIn(each, choices))];
}

/** The places of the fields that an object may have. */
function propertySites(site: Site, value: Record<string, unknown>): Site[] {
  return propertiesOf(site).map(({ key, ...field }) => ({
    ...field,
    isRequired: site.schema.required?.includes(key) ?? false,
    value: Object.hasOwn(value, key) ? value[key] : undefined,
    put: (next) => site.put({ ...value, [key]: next }),
    clashes: (next) => site.clashes({ ...value, [key]: next }),
  }));
}

/** The places of the members that a list or a map has. */
function memberSites(site: Site, holder: unknown): Site[] {
  const member = memberOf(site);
  if (!member || typeof holder !== "object" || holder === null) return [];
  const items: unknown[] = Array.isArray(holder) ? holder : [];
  return Object.entries(holder).map(([key, value], index) => {
    const holding = (next: unknown): unknown =>
      Array.isArray(holder) ? items.with(index, next) : { ...holder, [key]: next };
    const isTwin = (next: unknown): boolean =>
      items.some((item, other) => other !== index && identityIn(site, item) === identityIn(site, next));
    return {
      ...member,
      isRequired: true,
      value,
      put: (next) => site.put(holding(next)),
      clashes: (next) => (isTwin(next) && !isTwin(value)) || site.clashes(holding(next)),
    };
  });
}

class Planner {
  readonly edits = new Map<string, PlannedEdit>();
  readonly #options: PlanOptions;

  constructor(options: PlanOptions) {
    this.#options = options;
  }

  async visit(site: Site): Promise<void> {
    const choices = this.#options;
    if (isExcluded(site.name, choices)) return;
    const listed = listedValues(site, choices);
    // Every edit is also undone, so setting a field tries unsetting it.
    const value = site.value ?? (await this.#add(site, site.value, ordinaryValues(site, choices)));
    if (site.value !== undefined && !site.isRequired)
      await this.#add(site, site.value, fc.constant(undefined));
    if (site.schema.nullable && !choices.values?.[site.name]) await this.#add(site, value, fc.constant(null));
    if (listed) {
      for (const each of listed) await this.#add(site, value, fc.constant(each));
      return;
    }
    const alternatives = alternativesOf(site);
    if (alternatives.length === 0) return this.#visitInside({ ...site, value });
    // The sample's own alternative keeps its values, which may name things that exist.
    const own = alternatives.find(({ schema }) => fits(schema, value));
    for (const alternative of alternatives) {
      const chosen =
        alternative === own ? value : await this.#add(site, value, ordinaryValues(alternative, choices));
      await this.#visitInside({ ...site, ...alternative, value: chosen ?? value });
    }
  }

  async #visitInside(site: Site): Promise<void> {
    const { schema, value } = site;
    for (const bound of boundaryValues(site, this.#options)) await this.#add(site, value, bound);
    if (schema.properties && isRecord(value))
      for (const each of propertySites(site, value)) await this.visit(each);
    else if (memberOf(site) && typeof value === "object" && value !== null)
      await this.#visitMembers(site, value);
    else await this.#add(site, value, ordinaryValues(site, this.#options));
  }

  async #visitMembers(site: Site, value: object): Promise<void> {
    const { maxItems, maxProperties = Infinity } = site.schema;
    const most = maxItems ?? maxProperties;
    const join = (more: unknown): unknown => {
      if (!Array.isArray(value))
        return Object.fromEntries(
          [...Object.entries(value), ...Object.entries(more as object)].slice(0, most),
        );
      const had = new Set(value.map((item) => identityIn(site, item)));
      return [...value, ...(more as unknown[]).filter((item) => !had.has(identityIn(site, item)))].slice(
        0,
        most,
      );
    };
    const longer = (await this.#add(site, value, collections(site, this.#options, 2).map(join))) ?? value;
    if (Array.isArray(longer)) await this.#add(site, longer, fc.constant(longer.toReversed()));
    const [own, all] = [memberSites(site, value), memberSites(site, longer)];
    const [first = all[0], ...others] = own;
    if (first) await this.visit(first);
    // Some operators look at the first member alone.
    for (const other of others.length > 0 ? others.slice(-MOST_MEMBERS) : all.slice(1).slice(-1))
      await this.#change(other);
  }

  /** One edit of each value that is set. Visiting every member in full would multiply at each level. */
  async #change(site: Site): Promise<void> {
    const { value } = site;
    if (value === undefined || isExcluded(site.name, this.#options)) return;
    const field = alternativesOf(site).find(({ schema }) => fits(schema, value)) ?? site;
    const inner =
      field.schema.properties && isRecord(value)
        ? propertySites({ ...site, ...field }, value)
        : memberSites(site, value).slice(-1);
    if (inner.length === 0 || listedValues(site, this.#options))
      await this.#add(site, value, ordinaryValues(field, this.#options));
    else for (const each of inner) await this.#change(each);
  }

  /** Plans an edit to one of the values, and gives that value: one that is accepted, if a few draws find it. */
  async #add(site: Site, from: unknown, values: fc.Arbitrary<unknown>): Promise<unknown> {
    const { seed: planSeed = 0, accepts } = this.#options;
    let chosen: { to: unknown; seed: number } | undefined;
    for (let attempt = 0; attempt < MOST_DRAWS; attempt++) {
      const seed = Math.floor(draw(planSeed, site.name, attempt) * 2 ** 31);
      const [to] = await fc.sample(fc.noBias(values), { seed, numRuns: 1 });
      if (canonical(to) === canonical(from) || site.clashes(to)) continue;
      const isAccepted = (await accepts?.(editAt(site, from, to).after)) ?? true;
      if (isAccepted || !chosen) chosen = { to, seed };
      if (isAccepted) break;
    }
    if (!chosen) return undefined;
    const edit = editAt(site, from, chosen.to);
    const key = canonical([edit.before, edit.after]);
    const edits = fc.noBias(values).map((each) => editAt(site, from, site.clashes(each) ? from : each));
    if (!this.edits.has(key)) this.edits.set(key, { ...edit, origin: { edits, seed: chosen.seed } });
    return chosen.to;
  }
}

/** The fields to edit. Throws if `values` or `exclude` names another. */
export function editableFields(schema: JSONSchemaProps, choices: Choices): string[] {
  const all = fieldsIn({ name: "spec", schema }, choices);
  for (const [name, values] of Object.entries(choices.values ?? {})) {
    if (!Array.isArray(values) || values.length === 0)
      throw new ConfigurationError(`Give a list of at least one value for "${name}", or put it in "exclude"`);
  }
  for (const name of [...Object.keys(choices.values ?? {}), ...(choices.exclude ?? [])]) {
    if (all.includes(name)) continue;
    const parent = all.findLast((field) => isWithin(name, field)) ?? "spec";
    const near = all.filter((field) => isWithin(field, parent)).slice(0, MOST_SUGGESTED);
    throw new ConfigurationError(
      `"${name}" is no field that can be edited. The nearest are ${near.join(", ")}`,
    );
  }
  return all.filter((name) => name !== "spec" && !isExcluded(name, choices));
}

/** The edits of a sample's spec. Each field has one before any has its second, so that a budget is spread. */
export async function planEdits(
  schema: JSONSchemaProps,
  spec: unknown,
  options: PlanOptions,
): Promise<PlannedEdit[]> {
  const { seed = 0 } = options;
  const planner = new Planner(options);
  await planner.visit({
    name: "spec",
    schema,
    isRequired: true,
    value: spec,
    put: (value) => value,
    clashes: () => false,
  });
  const byField = Map.groupBy(planner.edits.values(), ({ field }) => field);
  return [...byField]
    .flatMap(([field, same]) => same.map((edit, round) => ({ edit, rank: round + draw(seed, field) })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ edit }) => edit);
}
