import type { ApiErrorDetails } from "./errors.ts";

/** A longer quotation is left out whole: cutting it could leave half of a secret that nobody can mask. */
const LONGEST_QUOTATION = 200;
const LEFT_OUT = "...";
const GUARD =
  /admission webhook "[^"]+"|failed calling webhook "[^"]+"|ValidatingAdmissionPolicy '[^']+'|exceeded quota|violates PodSecurity/;

/** The verb that RBAC refused, if it did. Applying an absent object is a patch that also needs `create`. */
export function missingVerb({ code, verb, serverMessage = "" }: ApiErrorDetails): string | undefined {
  if (code !== 403) return undefined;
  // Older servers give no reason for refusing that create.
  if (verb === "patch" && serverMessage.endsWith('" is forbidden: ')) return "create";
  return / cannot (\w+) resource "/.exec(serverMessage)?.[1];
}

/** Where the string, or the JSON or Go literal, that begins at `start` ends. */
function endOfLiteral(text: string, start: number): number {
  let depth = 0;
  let isInString = false;
  for (let index = start; index < text.length; index++) {
    const character = text.charAt(index);
    if (isInString && character === "\\") index++;
    else if (character === '"') isInString = !isInString;
    else if (isInString) continue;
    else if ("{[(".includes(character)) depth++;
    else if (depth === 0 && ":,]\n".includes(character)) return index;
    else if ("}])".includes(character)) depth--;
  }
  return text.length;
}

/** Validation errors quote the value that they refuse, which can be a whole pod template. */
function withoutQuotedObjects(text: string): string {
  let result = "";
  let position = 0;
  for (const { index, 0: label } of text.matchAll(/(?:Invalid|Duplicate|Unsupported) value: |Not found: /g)) {
    if (index < position) continue;
    const start = index + label.length;
    const value = text.slice(start, endOfLiteral(text, start));
    const isScalar = value.length <= LONGEST_QUOTATION && !/^[^"]*[{[]|^"[{[]/.test(value);
    result += text.slice(position, start) + (isScalar ? value : LEFT_OUT);
    position = start + value.length;
  }
  return result + text.slice(position);
}

function explanationOf({ serverMessage = "", causes = [] }: ApiErrorDetails): string {
  let text = serverMessage;
  // What follows the first line of a field's problem is a diff of the object.
  for (const { field, message = "" } of causes) {
    const end = message.indexOf("\n");
    if (field && end >= 0) text = text.replace(message, () => message.slice(0, end));
  }
  return withoutQuotedObjects(text)
    .replaceAll(/, got &[^]*?(?=\n {2}\.|$)/g, "")
    .replace(
      /^[\w.]* "[^"]*" is (?:invalid|forbidden): |^failed to create typed patch object \([^)]*\): |^failed to convert new object .*? unstructured object to \S+ Kind=\w+: /,
      "",
    );
}

/** Field paths, and who refused: nothing that could quote a value. */
function outlineOf({ serverMessage = "", causes = [] }: ApiErrorDetails): string {
  const problems = causes.map(({ field, reason }) => [field, reason].filter(Boolean).join(": "));
  const mistyped = /^failed to create typed patch object \([^)]*\): (?:errors:\s+)?(\.[\w.-]+): /;
  problems.push(mistyped.exec(serverMessage)?.[1] ?? "", GUARD.exec(serverMessage)?.[0] ?? "");
  return problems.filter(Boolean).slice(0, 10).join(", ");
}

function adviceFor(details: ApiErrorDetails): string {
  const { code, verb, resource } = details;
  const needed = missingVerb(details);
  if (needed) return `grant "${needed}" on ${resource} to this identity`;
  if (code === 404 && (verb === "list" || verb === "watch")) {
    return `the server does not serve ${resource}; install its CustomResourceDefinition`;
  }
  const isSecret = /^secrets$|^\/api\/v1\/.*\bsecrets\b/.test(resource);
  return (!isSecret && explanationOf(details)) || outlineOf(details);
}

export function describeRefusal(details: ApiErrorDetails): string {
  const { verb, resource, namespace, objectName, code, reason } = details;
  const subject = [resource, objectName && `"${objectName}"`, namespace && `in namespace ${namespace}`];
  const advice = adviceFor(details);
  const outcome = `${code} ${reason}`.trim();
  return `Cannot ${verb} ${subject.filter(Boolean).join(" ")}: ${outcome}${advice && ` (${advice})`}`;
}
