import type { CustomResourceDefinitionNames } from "@keelson/core";
import { ResourceDefinitionError } from "./definition-error.ts";

export interface NameOptions<Group extends string = string, Name extends string = string> {
  /** A domain that you control, such as `demo.example.com`. */
  group: Group;
  kind: Name;
  /** Default: the kind in lower case, with a regular English plural ending. */
  plural?: string;
  shortNames?: readonly string[];
  categories?: readonly string[];
  /** Labels of the CRD itself. */
  labels?: Record<string, string>;
  /** Annotations of the CRD itself. */
  annotations?: Record<string, string>;
}

const WORD = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?";
const LABEL_TEXT = "[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?";
const FORMS = {
  group: [`${WORD}(?:\\.${WORD})+`, "a lower-case domain with a dot, such as demo.example.com"],
  // The list kind, four letters longer, has to fit in 63.
  kind: ["[A-Z][A-Za-z0-9]{0,58}", "up to 59 letters and digits, starting with a capital"],
  name: [
    "[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?",
    "up to 63 lower-case letters, digits and inner dashes, starting with a letter",
  ],
  key: [`(?:${WORD}(?:\\.${WORD})*/)?${LABEL_TEXT}`, "a key such as example.com/name"],
  value: [`(?:${LABEL_TEXT})?`, "up to 63 letters, digits and inner dashes, dots or underscores"],
} as const;
const APPROVAL = "api-approved.kubernetes.io";

export function checkName(field: string, value: unknown, form: keyof typeof FORMS = "name"): void {
  const [pattern, expected] = FORMS[form];
  if (typeof value === "string" && new RegExp(`^${pattern}$`).test(value)) return;
  throw new ResourceDefinitionError(field, `is ${JSON.stringify(value)}, but must be ${expected}`);
}

export function buildNames(options: NameOptions): CustomResourceDefinitionNames {
  const { group, kind, shortNames = [], categories = [], labels = {}, annotations = {} } = options;
  checkName("group", group, "group");
  checkName("kind", kind, "kind");
  const singular = kind.toLowerCase();
  const plural = options.plural ?? pluralOf(singular);
  checkName("plural", plural);
  for (const name of shortNames) checkName("shortNames", name);
  for (const name of categories) checkName("categories", name);
  for (const key of Object.keys(annotations)) checkName("annotations", key, "key");
  for (const [key, value] of Object.entries(labels)) {
    checkName("labels", key, "key");
    checkName(`labels.${key}`, value, "value");
  }
  if (`${plural}.${group}`.length > 253) {
    throw new ResourceDefinitionError("group", "is too long: with the plural it must fit in 253 characters");
  }
  if (/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(group) && !annotations[APPROVAL]) {
    throw new ResourceDefinitionError(
      "group",
      `belongs to Kubernetes: use your own domain, or annotate with ${APPROVAL}`,
    );
  }
  return {
    kind,
    listKind: `${kind}List`,
    plural,
    singular,
    ...(shortNames.length > 0 && { shortNames: [...shortNames] }),
    ...(categories.length > 0 && { categories: [...categories] }),
  };
}

function pluralOf(singular: string): string {
  if (/[^aeiou]y$/.test(singular)) return `${singular.slice(0, -1)}ies`;
  return /(?:s|x|z|ch|sh)$/.test(singular) ? `${singular}es` : `${singular}s`;
}
