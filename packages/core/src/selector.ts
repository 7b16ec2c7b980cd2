import { ConfigurationError } from "./errors.ts";
import { getField } from "./json.ts";
import type { LabelSelector, LabelSelectorRequirement } from "./object.ts";

/** A label selector, as an object or in kubectl's syntax: `tier=web,env in (dev,test),!legacy`. */
export type Selector = LabelSelector | string;

const KEY = /^(?:[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?\/)?[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?$/;
const VALUE = /^(?:[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?)?$/;

function requirementsOf({
  matchLabels = {},
  matchExpressions = [],
}: LabelSelector): LabelSelectorRequirement[] {
  const equalities = Object.entries(matchLabels).map(([key, value]) => ({
    key,
    operator: "In",
    values: [value],
  }));
  return [...equalities, ...matchExpressions];
}

function unknownOperator(operator: string): ConfigurationError {
  return new ConfigurationError(
    `Unknown selector operator "${operator}": use In, NotIn, Exists or DoesNotExist`,
  );
}

function parseRequirement(term: string): LabelSelectorRequirement {
  const [, setKey, operator, values] = /^(\S+)\s+(in|notin)\s*\((.*)\)$/.exec(term) ?? [];
  if (setKey !== undefined && values !== undefined) {
    const members = values.split(",").map((value) => value.trim());
    return { key: setKey, operator: operator === "in" ? "In" : "NotIn", values: members };
  }
  const [, key, sign, value] = /^([^=!\s]+)\s*(!=|==?)\s*(.*)$/.exec(term) ?? [];
  if (key !== undefined && value !== undefined) {
    return { key, operator: sign === "!=" ? "NotIn" : "In", values: [value] };
  }
  return term.startsWith("!")
    ? { key: term.slice(1).trim(), operator: "DoesNotExist" }
    : { key: term, operator: "Exists" };
}

function checked(requirement: LabelSelectorRequirement): LabelSelectorRequirement {
  const { key, values = [] } = requirement;
  const bad = KEY.test(key) ? values.find((value) => !VALUE.test(value)) : key;
  if (bad !== undefined) {
    throw new ConfigurationError(
      `Invalid label selector: ${JSON.stringify(bad)} is not a label key or value`,
    );
  }
  return requirement;
}

export function parseSelector(selector: Selector): LabelSelector {
  if (typeof selector !== "string") return selector;
  if (selector.trim() === "") return {};
  const terms = selector.split(/,(?![^()]*\))/);
  return { matchExpressions: terms.map((term) => checked(parseRequirement(term.trim()))) };
}

function formatRequirement({ key, operator, values = [] }: LabelSelectorRequirement): string {
  if (operator === "Exists") return key;
  if (operator === "DoesNotExist") return `!${key}`;
  if (operator !== "In" && operator !== "NotIn") throw unknownOperator(operator);
  if (values.length === 0)
    throw new ConfigurationError(`Selector operator ${operator} on "${key}" needs values`);
  if (values.length === 1) return `${key}${operator === "In" ? "=" : "!="}${values[0]}`;
  return `${key} ${operator.toLowerCase()} (${values.toSorted().join(",")})`;
}

/** The same text for every ordering of a selector. Throws on a key or value that would change its meaning. */
export function formatSelector(selector: Selector): string {
  return requirementsOf(parseSelector(selector)).map(checked).map(formatRequirement).sort().join(",");
}

/** An empty selector matches everything; `NotIn` also matches when the key is absent. */
export function matchesSelector(selector: Selector, labels: Record<string, string> | undefined): boolean {
  return requirementsOf(parseSelector(selector)).every(({ key, operator, values = [] }) => {
    const value = getField(labels, key);
    switch (operator) {
      case "In":
        return value !== undefined && values.includes(value);
      case "NotIn":
        return value === undefined || !values.includes(value);
      case "Exists":
        return value !== undefined;
      case "DoesNotExist":
        return value === undefined;
      default:
        throw unknownOperator(operator);
    }
  });
}
