import { fixed, type TemplateFunction } from "../function.ts";
import { fromText, toText } from "../values.ts";
import type { Family } from "./family.ts";

// Go maps one character to one, so `ß` has no upper case and a final sigma is not special.
function upper(text: string): string {
  return text.replaceAll(/[a-z]+|[^\0-\x7f]/gu, (run) =>
    run.toUpperCase().length === run.length ? run.toUpperCase() : run,
  );
}

function lower(text: string): string {
  return text.replaceAll(/[A-Z]+|[^\0-\x7f]/gu, (run) => run.toLowerCase().slice(0, run.length));
}

function onText(change: (text: string) => string): TemplateFunction {
  return fixed(["string"], ([bytes], budget) => {
    budget.step(bytes.length >> 3);
    return fromText(change(toText(bytes)));
  });
}

function camelCase(text: string): string {
  // Sprig doubles the last character of a text that has no word.
  if (/^[-_\p{White_Space}]+$/u.test(text)) return text + text.slice(-1);
  const parts = text.split(/([-_\p{White_Space}]+)/u);
  return parts
    .map((part, index) => {
      if (index % 2 === 1) {
        const isEdge = parts[index - 1] === "" || parts[index + 1] === "";
        return isEdge ? part : part.slice(0, -1);
      }
      // The capitals that open a word are lowered, all but the first.
      return part.replace(/^(\p{Lu})(\p{Lu}*)|^./su, (first: string, head?: string, tail?: string) =>
        head === undefined ? upper(first) : head + lower(tail ?? ""),
      );
    })
    .join("");
}

const wordPattern =
  /(?<connector>[-_\p{White_Space}]+)|(?<punctuation>\p{P}(?:(?![-_])\p{P})*)|(?<upper>\p{Lu}+(?=\p{Lu}(?!\p{Lu}|\p{Script=Han})\p{L})|\p{Lu}{2,}|\p{Lu}(?:(?!\p{Lu}|\p{Script=Han})\p{L})*)|(?<lower>(?:(?!\p{Lu}|\p{Script=Han})\p{L})+)|(?<number>\p{N}+)|(?:[^\p{L}\p{N}\p{P}\p{White_Space}]|\p{Script=Han})+/gu;

function joinWords(text: string, connector: string): string {
  const words = Array.from(text.matchAll(wordPattern), (match) => ({
    text: match[0],
    kind: Object.keys(match.groups ?? {}).find((kind) => match.groups?.[kind]) ?? "other",
  }));
  const isBoundary = (index: number): boolean =>
    ["connector", "punctuation"].includes(words[index]?.kind ?? "connector");
  let result = "";
  // A number that lower case follows (`2xx`) opens a word, which runs to the next capital.
  let inNumberWord = false;
  for (const [index, word] of words.entries()) {
    if (word.kind !== "lower" && word.kind !== "number") inNumberWord = false;
    const continues = inNumberWord || (word.kind === "number" && words[index + 1]?.kind !== "lower");
    if (!continues && !isBoundary(index - 1) && !isBoundary(index)) result += connector;
    if (word.kind === "number" && words[index + 1]?.kind === "lower") inNumberWord = true;
    result += word.kind === "connector" ? connector.repeat(word.text.length) : lower(word.text);
  }
  return result;
}

export function letterCaseFunctions(): Family {
  return {
    upper: onText(upper),
    lower: onText(lower),
    title: onText((text) => text.replaceAll(/(?<=^|[^\w\u0080-\u{10ffff}]|\p{White_Space})\p{L}/gu, upper)),
    untitle: onText((text) => text.replaceAll(/(?<!\P{White_Space})\p{L}/gu, lower)),
    swapcase: onText((text) =>
      text.replaceAll(/\p{L}/gu, (one) => (lower(one) === one ? upper(one) : lower(one))),
    ),
    camelcase: onText(camelCase),
    snakecase: onText((text) => joinWords(text, "_")),
    kebabcase: onText((text) => joinWords(text, "-")),
    // These two take each byte for a character, as Sprig does.
    nospace: fixed(["string"], ([bytes]) => {
      const kept = bytes.replaceAll(/\p{White_Space}+/gu, "");
      return kept === bytes ? bytes : fromText(kept);
    }),
    initials: fixed(["string"], ([bytes]) =>
      fromText(bytes.replaceAll(/\p{White_Space}+|(.)\P{White_Space}*/gsu, "$1")),
    ),
  };
}
