import { ResourceDefinitionError } from "./definition-error.ts";

const MAX_REPEAT = 1000;
const TOKEN = /\\u[\da-f]{4}|\\[up]\{[^}]*\}|\\.|\[\^?\]?|\(\?<?[=!]|\{\d+(?:,\d*)?\}|./gis;

/** Rewrites a JavaScript pattern in the API server's dialect, RE2, or throws if RE2 lacks a feature. */
export function toRe2(pattern: string, field: string): string {
  function refuse(feature: string): never {
    throw new ResourceDefinitionError(
      field,
      `has a pattern with ${feature}, which Kubernetes (RE2) lacks: rewrite it, or check it in a refinement`,
    );
  }

  let inClass = false;
  return pattern.replaceAll(TOKEN, (token) => {
    if (token.startsWith("\\")) return translateEscape(token, inClass) ?? refuse(token);
    if (inClass) {
      inClass = !token.endsWith("]");
      // In RE2, `[:` inside a class opens a POSIX class.
      return token.replace("[", "\\[");
    }
    if (token === "[^]") return "[\\s\\S]";
    if (token === "[]") refuse("an empty class");
    if (token.startsWith("(?")) refuse("a lookahead or lookbehind");
    if (token.match(/\d+/g)?.some((count) => Number(count) > MAX_REPEAT))
      refuse(`a count over ${MAX_REPEAT}`);
    inClass = token.startsWith("[");
    return token;
  });
}

function translateEscape(token: string, inClass: boolean): string | undefined {
  if (/^\\u./.test(token)) return `\\x{${token.slice(2).replaceAll(/[{}]/g, "")}}`;
  // RE2 knows the short general categories and the scripts, but no other property.
  const property = /^(\\[pP])\{(?:([CLMNPSZ][a-z]?)|(?:Script|sc)=(\w+))\}$/.exec(token);
  if (property) return `${property[1]}{${property[2] ?? property[3]}}`;
  if (token === "\\b" && inClass) return "\\x08";
  return /^\\[\WdDwWsSbBfnrtvx0_]$/.test(token) ? token : undefined;
}
