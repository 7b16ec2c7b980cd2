import { isRecord, type JSONSchemaProps } from "@keelson/core";
import * as fc from "fast-check";
import { embeddedValues } from "./embedded-values.ts";
import { flattened } from "./fits.ts";
import type { ExploreEditsOptions } from "./options.ts";

export type Choices = Pick<ExploreEditsOptions, "values" | "exclude">;

export interface Field {
  /** Such as `spec.ports[].name`. A map's values are `spec.env.*`. */
  name: string;
  schema: JSONSchemaProps;
}

/** Wider bounds are those of a number's type, and an operator may well make that many children. */
const WIDEST_BOUND = 65_535;
const LONGEST_TEXT = 1024;
const LONGEST_LIST = 16;
const PORT = /(\.p|P)orts?(\[])?$/;

const word = (): fc.Arbitrary<string> =>
  fc.string({ unit: fc.constantFrom(..."abcdefgh".split("")), minLength: 3, maxLength: 6 });
const digit = (): fc.Arbitrary<number> => fc.integer({ min: 1, max: 9 });

/** By a string's format or, failing that, by the end of its field's name. */
const TEXTS: readonly (readonly [RegExp, () => fc.Arbitrary<string>])[] = [
  [/^date-time$/, () => digit().map((day) => `2030-01-0${day}T00:00:00Z`)],
  [/^date$/, () => digit().map((day) => `2030-01-0${day}`)],
  [/^uuid4?$/, () => fc.uuid({ version: 4 })],
  [/^byte$/, () => word().map((text) => btoa(text))],
  [/^ipv4$/, () => digit().map((host) => `192.0.2.${host}`)],
  [/^ipv6$/, () => digit().map((host) => `2001:db8::${host}`)],
  [/cidr$/i, () => digit().map((host) => `192.0.2.${host * 16}/28`)],
  [/email$/i, () => word().map((user) => `${user}@example.invalid`)],
  [/ur[il]$/i, () => word().map((host) => `https://${host}.invalid/`)],
  [/(host|hostname|domain)$/i, () => word().map((host) => `${host}.invalid`)],
  [/image$/i, () => digit().map((tag) => `example.com/app:${tag}`)],
  [/path$/i, () => word().map((path) => `/${path}`)],
  [/schedule$/i, () => digit().map((minute) => `${minute} * * * *`)],
  [/(storage|memory|capacity|size)$/i, () => digit().map((size) => `${size}Gi`)],
  [/cpu$/i, () => digit().map((tenths) => `${tenths}00m`)],
  [/(duration|timeout|interval)$/i, () => digit().map((minutes) => `${minutes}m`)],
];

/** The items of `spec.hosts` are each a host. */
function textsFor(hint: string): fc.Arbitrary<string> | undefined {
  const singular = hint.replace(/s?(\[]|\.\*)$/, "");
  return TEXTS.find(([ending]) => ending.test(singular))?.[1]();
}

export function isWithin(name: string, field: string): boolean {
  return name === field || name.startsWith(`${field}.`) || name.startsWith(`${field}[`);
}

export function isExcluded(name: string, { exclude = [] }: Choices): boolean {
  return exclude.some((field) => isWithin(name, field));
}

export function propertiesOf({ name, schema }: Field): (Field & { key: string })[] {
  return Object.entries(schema.properties ?? {}).map(([key, each]) => ({
    key,
    name: `${name}.${key}`,
    schema: flattened(each),
  }));
}

/** What a list or a map holds. */
export function memberOf({ name, schema: { items, additionalProperties } }: Field): Field | undefined {
  if (isRecord(items)) return { name: `${name}[]`, schema: flattened(items) };
  return isRecord(additionalProperties)
    ? { name: `${name}.*`, schema: flattened(additionalProperties) }
    : undefined;
}

/** A structural schema has a union's shape, and beside it what each alternative demands. */
function narrow(shape: JSONSchemaProps, checks: JSONSchemaProps): JSONSchemaProps {
  const { anyOf: _anyOf, oneOf: _oneOf, ...rest } = shape;
  const schema = { ...rest, ...flattened(checks) };
  // The checks name no types, so those of a list's items add to the shape.
  if (isRecord(shape.items) && isRecord(checks.items)) schema.items = narrow(shape.items, checks.items);
  if (!shape.properties) return schema;
  const required = [...(shape.required ?? []), ...(checks.required ?? [])];
  const branches = shape.oneOf ?? shape.anyOf ?? [];
  const isOfAnother = (key: string): boolean =>
    !required.includes(key) &&
    [...branches, ...(checks.not?.anyOf ?? [])].some((branch) => branch.required?.includes(key));
  const properties = Object.entries(shape.properties)
    .filter(([key]) => !isOfAnother(key))
    .map(([key, each]) => [key, checks.properties?.[key] ? narrow(each, checks.properties[key]) : each]);
  return { ...schema, required, properties: Object.fromEntries(properties) };
}

/** Empty unless it is a union. */
export function alternativesOf({ name, schema }: Field): Field[] {
  if (schema["x-kubernetes-int-or-string"] && !schema.type && !schema.enum) {
    const { anyOf: _anyOf, ...rest } = schema;
    // The string is a port's name, a quantity or else a share.
    const share = PORT.test(name) || textsFor(name) ? {} : { pattern: "^[1-9]0%$" };
    return [
      { name, schema: { ...rest, type: "integer" } },
      { name, schema: { ...share, ...rest, type: "string" } },
    ];
  }
  return (schema.oneOf ?? schema.anyOf ?? []).map((checks) => ({ name, schema: narrow(schema, checks) }));
}

/** All the values of a field that has few, or whose values were chosen by somebody. */
export function listedValues({ name, schema }: Field, { values }: Choices): readonly unknown[] | undefined {
  return (
    values?.[name] ??
    schema.enum ??
    (schema.type === "boolean" ? [false, true] : embeddedValues(name, schema))
  );
}

function rangeOf(schema: JSONSchemaProps): { min: number; max: number } {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum, exclusiveMaximum } = schema;
  const step = schema.type === "integer" ? 1 : Math.min(1, (maximum - minimum) / 100);
  return { min: minimum + (exclusiveMinimum ? step : 0), max: maximum - (exclusiveMaximum ? step : 0) };
}

function numbers({ name, schema }: Field): fc.Arbitrary<number> {
  const { min, max } = rangeOf(schema);
  const step = schema.multipleOf ?? (schema.type === "integer" ? 1 : Math.min(0.5, (max - min) / 8) || 1);
  const [least, most] = [Math.ceil(min / step), Math.floor(max / step)];
  // A rule often wants a field called max to be above its min.
  const usual = PORT.test(name) ? 8000 : /\.max\w*$/.test(name) ? 10 : 1;
  const start = Math.max(least, Math.min(Math.ceil(usual / step), most - 8));
  return fc.integer({ min: 0, max: Math.max(0, Math.min(8, most - start)) }).map((n) => (start + n) * step);
}

function texts({ name, schema }: Field): fc.Arbitrary<string> {
  const { format = "", pattern, minLength = 0, maxLength = Infinity } = schema;
  const plain = (textsFor(format) ?? textsFor(name) ?? word()).map((each) =>
    each.padEnd(minLength, "a").slice(0, maxLength),
  );
  if (!pattern) return plain;
  try {
    const expression = new RegExp(pattern, /\\p\{/i.test(pattern) ? "u" : "");
    // What merely matches the pattern of a name or a quantity is seldom one that anybody would write.
    return fc
      .tuple(plain, fc.stringMatching(expression, { size: "xsmall" }))
      .map(([usual, matching]) => (expression.test(usual) ? usual : matching));
  } catch {
    // Go's patterns are not all JavaScript's. The server will judge a plain word.
    return plain;
  }
}

/** What two items of a list should not share: its keys, or else a name, as with variables and containers. */
export function identityIn({ schema }: Field, item: unknown): string {
  if (!isRecord(item)) return JSON.stringify(item);
  const keys = schema["x-kubernetes-list-map-keys"] ?? ("name" in item ? ["name"] : Object.keys(item).sort());
  return JSON.stringify(keys.map((key) => [key, item[key]]));
}

/** Lists and maps of `length` members, or fewer where two came out alike. */
export function collections(field: Field, choices: Choices, length: number): fc.Arbitrary<unknown> {
  const member = memberOf(field);
  const members = member ? ordinaryValues(member, choices) : word();
  if (field.schema.type !== "array")
    return fc.dictionary(word(), members, { minKeys: length, maxKeys: length });
  // Spare members make up for those that are alike. `uniqueArray` would search for ever among too few values.
  const drawn = length > 1 ? length * 4 : length;
  return fc
    .array(members, { minLength: drawn, maxLength: drawn })
    .map((items) =>
      [...new Map(items.map((item) => [identityIn(field, item), item])).values()].slice(0, length),
    );
}

/** Values that a user might write. An object has only its required fields. */
export function ordinaryValues(field: Field, choices: Choices): fc.Arbitrary<unknown> {
  const { schema } = field;
  const listed = listedValues(field, choices);
  if (listed) return fc.constantFrom(...listed);
  const alternatives = alternativesOf(field);
  if (alternatives.length > 0) return fc.oneof(...alternatives.map((each) => ordinaryValues(each, choices)));
  if (schema.type === "string") return texts(field);
  if (schema.type === "integer" || schema.type === "number") return numbers(field);
  if (schema.type === "array" || (!schema.properties && memberOf(field)))
    return collections(field, choices, Math.max(1, schema.minItems ?? schema.minProperties ?? 0));
  const required = propertiesOf(field).filter(({ key }) => schema.required?.includes(key));
  return fc.record(Object.fromEntries(required.map((each) => [each.key, ordinaryValues(each, choices)])));
}

/** The least and the most that the schema allows. */
export function boundaryValues(field: Field, choices: Choices): fc.Arbitrary<unknown>[] {
  const { schema } = field;
  if (schema.type === "integer" || schema.type === "number") {
    const { min, max } = rangeOf(schema);
    const { multipleOf: step } = schema;
    const least = min < -WIDEST_BOUND ? -(step ?? 1) : min;
    return (step ? [Math.ceil(least / step) * step, 0, Math.floor(max / step) * step] : [least, 0, max])
      .filter((value) => min <= value && value <= max && Math.abs(value) <= WIDEST_BOUND)
      .map((value) => fc.constant(value));
  }
  if (schema.type === "string") {
    return [schema.minLength ?? 0, schema.maxLength ?? Infinity]
      .filter((length) => length <= LONGEST_TEXT && !schema.format && !schema.pattern)
      .map((length) => fc.constant("a".repeat(length)));
  }
  if (schema.properties || !memberOf(field)) return [];
  const { minItems, maxItems, minProperties, maxProperties } = schema;
  return [minItems ?? minProperties ?? 0, maxItems ?? maxProperties ?? Infinity]
    .filter((length) => length <= LONGEST_LIST)
    .map((length) => collections(field, choices, length));
}
