import { type Budget, ITEM_BYTES } from "../function.ts";
import { fromText, GoObject, sortedEntries, toText, type Value } from "../values.ts";

export interface JsonStyle {
  indent: boolean;
  escapeHtml: boolean;
}

export function jsonNumber(value: number): string {
  if (!Number.isFinite(value)) throw new Error("JSON has no infinity or NaN");
  return Object.is(value, -0) ? "-0" : String(value);
}

function jsonString(bytes: string, escapeHtml: boolean): string {
  const text = toText(bytes);
  const escape = (one: string): string => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const quoted = JSON.stringify(text).replaceAll(
    escapeHtml ? /[<>&\u2028\u2029]/g : /[\u2028\u2029]/g,
    escape,
  );
  return fromText(fromText(text) === bytes ? quoted : quoted.replaceAll("\ufffd", escape));
}

/** Go's `encoding/json`, as bytes. */
export function writeJson(value: Value, style: JsonStyle, budget: Budget, depth: number = 0): string {
  budget.visit(depth);
  budget.allocate(ITEM_BYTES + (style.indent ? 4 * depth : 0));
  if (typeof value === "string" || value instanceof GoObject) {
    const text = jsonString(value.toString(), style.escapeHtml);
    budget.allocate(text.length);
    return text;
  }
  if (typeof value === "number") return jsonNumber(value);
  if (value === null || typeof value !== "object") return String(value);
  const write = (item: Value): string => writeJson(item, style, budget, depth + 1);
  const [open, close] = Array.isArray(value) ? ["[", "]"] : ["{", "}"];
  const items = Array.isArray(value)
    ? value.map(write)
    : sortedEntries(value).map(([key, item]) => write(key) + (style.indent ? ": " : ":") + write(item));
  if (!style.indent || items.length === 0) return open + items.join(",") + close;
  const margin = `\n${"  ".repeat(depth)}`;
  return `${open}${margin}  ${items.join(`,${margin}  `)}${margin}${close}`;
}
