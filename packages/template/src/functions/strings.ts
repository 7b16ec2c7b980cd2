import { type Budget, fixed, ITEM_BYTES, variadic } from "../function.ts";
import { quote } from "../quote.ts";
import { fromText, toText, typed, type Value } from "../values.ts";
import { joinWithin, stringList, stringOf, stringsOf } from "./coerce.ts";
import type { Family } from "./family.ts";

/** One UTF-8 sequence, or one stray byte. */
const character = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^]/g;

function split(budget: Budget, text: string, separator: string): string[] {
  if (separator === "") {
    budget.allocate(text.length * ITEM_BYTES);
    return text.match(character) ?? [];
  }
  for (let at = text.indexOf(separator); at >= 0; at = text.indexOf(separator, at + separator.length)) {
    budget.allocate(ITEM_BYTES);
  }
  return text.split(separator);
}

function numbered(parts: string[]): Value {
  return typed(new Map(parts.map((part, index) => [`_${index}`, part])), "map[string]string");
}

function trimWhile(bytes: string, isCut: (character: string) => boolean): string {
  const text = toText(bytes);
  let [start, end] = [0, text.length];
  for (const first of text) {
    if (!isCut(first)) break;
    start += first.length;
  }
  while (end > start) {
    const width = (text.codePointAt(end - 2) ?? 0) > 0xffff ? 2 : 1;
    if (!isCut(text.slice(end - width, end))) break;
    end -= width;
  }
  // Slicing the bytes keeps binary data whole.
  const [head, tail] = [fromText(text.slice(0, start)), fromText(text.slice(end))];
  return bytes.slice(head.length, bytes.length - tail.length);
}

function indent(budget: Budget, width: bigint, text: string): string {
  if (width < 0n) throw new Error("the width is negative");
  const lines = split(budget, text, "\n");
  budget.allocate(width * BigInt(lines.length));
  const padding = " ".repeat(Number(width));
  return padding + lines.join(`\n${padding}`);
}

function abbreviate(text: string, offset: number, width: number): string {
  if (text.length <= width) return text;
  const start = Math.min(offset, text.length - (width - 3));
  if (start <= 4) return `${text.slice(0, width - 3)}...`;
  if (width < 7) return "";
  if (start + width - 3 < text.length) return `...${abbreviate(text.slice(start), 0, width - 3)}`;
  return `...${text.slice(text.length - (width - 3))}`;
}

function wrap(budget: Budget, text: string, columns: bigint, newline: string, cutWords: boolean): string {
  const width = Math.max(1, Number(columns));
  const lines: string[] = [];
  let at = 0;
  while (text.length - at > width) {
    if (text[at] === " ") {
      at++;
      continue;
    }
    budget.step();
    const space = text.slice(at, at + width + 1).lastIndexOf(" ");
    let end = at + space;
    if (space < 0) end = cutWords ? at + width : text.indexOf(" ", at + width);
    if (end < 0) break;
    lines.push(text.slice(at, end));
    at = text[end] === " " ? end + 1 : end;
  }
  return joinWithin(budget, [...lines, text.slice(at)], newline || "\n");
}

export function stringFunctions(): Family {
  const trimAll = fixed(["string", "string"], ([cutset, text]) => {
    const cut = new Set(toText(cutset));
    return trimWhile(text, (one) => cut.has(one));
  });
  return {
    hello: fixed([], () => "Hello!"),
    trim: fixed(["string"], ([text]) => trimWhile(text, (one) => /\p{White_Space}/u.test(one))),
    trimAll,
    trimall: trimAll,
    trimPrefix: fixed(["string", "string"], ([prefix, text]) =>
      text.startsWith(prefix) ? text.slice(prefix.length) : text,
    ),
    trimSuffix: fixed(["string", "string"], ([suffix, text]) =>
      text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
    ),
    contains: fixed(["string", "string"], ([part, text]) => text.includes(part)),
    hasPrefix: fixed(["string", "string"], ([prefix, text]) => text.startsWith(prefix)),
    hasSuffix: fixed(["string", "string"], ([suffix, text]) => text.endsWith(suffix)),
    trunc: fixed(["int", "string"], ([count, text]) =>
      count < 0n ? text.slice(Number(count)) : text.slice(0, Number(count)),
    ),
    substr: fixed(["int", "int", "string"], ([start, end, text]) => {
      const from = start < 0n ? 0 : Number(start);
      const to = start >= 0n && (end < 0n || end > text.length) ? text.length : Number(end);
      if (from > to || to > text.length) throw new Error("slice bounds out of range");
      return text.slice(from, to);
    }),
    abbrev: fixed(["int", "string"], ([width, text]) =>
      width < 4n ? text : abbreviate(text, 0, Number(width)),
    ),
    abbrevboth: fixed(["int", "int", "string"], ([offset, width, text]) =>
      width < 4n || (offset > 0n && width < 7n) ? text : abbreviate(text, Number(offset), Number(width)),
    ),
    repeat: fixed(["int", "string"], ([count, text], budget) => {
      if (count < 0n) throw new Error("the count is negative");
      budget.allocate(count * BigInt(text.length));
      return text && text.repeat(Number(count));
    }),
    indent: fixed(["int", "string"], ([width, text], budget) => indent(budget, width, text)),
    nindent: fixed(["int", "string"], ([width, text], budget) => `\n${indent(budget, width, text)}`),
    wrap: fixed(["int", "string"], ([width, text], budget) => wrap(budget, text, width, "\n", false)),
    wrapWith: fixed(["int", "string", "string"], ([width, newline, text], budget) =>
      wrap(budget, text, width, newline, true),
    ),
    replace: fixed(["string", "string", "string"], ([old, replacement, text], budget) => {
      const parts = split(budget, text, old);
      return joinWithin(budget, old === "" ? ["", ...parts, ""] : parts, replacement);
    }),
    plural: fixed(["string", "string", "int"], ([one, many, count]) => (count === 1n ? one : many)),
    quote: variadic([], "any", (values, budget) =>
      stringsOf(values, budget)
        .map((text) => quote(text))
        .join(" "),
    ),
    squote: variadic([], "any", (values, budget) =>
      stringsOf(values, budget)
        .map((text) => `'${text}'`)
        .join(" "),
    ),
    cat: variadic([], "any", (values, budget) => joinWithin(budget, stringsOf(values, budget), " ")),
    toString: fixed(["any"], ([value], budget) => stringOf(value, budget)),
    toStrings: fixed(["any"], ([value], budget) => stringList(stringsOf(value, budget))),
    join: fixed(["string", "any"], ([separator, value], budget) =>
      joinWithin(budget, stringsOf(value, budget), separator),
    ),
    sortAlpha: fixed(["any"], ([value], budget) => {
      const items = Array.isArray(value) ? stringsOf(value, budget) : [stringOf(value, budget)];
      budget.step(items.reduce((steps, item) => steps + (item.length >> 6), 0));
      return stringList(items.toSorted());
    }),
    splitList: fixed(["string", "string"], ([separator, text], budget) =>
      stringList(split(budget, text, separator)),
    ),
    split: fixed(["string", "string"], ([separator, text], budget) =>
      numbered(split(budget, text, separator)),
    ),
    splitn: fixed(["string", "int", "string"], ([separator, count, text], budget) => {
      const parts = count === 0n ? [] : split(budget, text, separator);
      if (count > 0n && count < parts.length) parts.push(parts.splice(Number(count) - 1).join(separator));
      return numbered(parts);
    }),
  };
}
