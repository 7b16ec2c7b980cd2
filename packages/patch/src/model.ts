import { getField, isRecord } from "@keelson/core";
import { checkDepth } from "./depth.ts";

/** How one value merges. Where nothing is said, maps merge and lists are replaced. */
export interface MergeRules {
  /** `merge` for a list that is merged, `replace` for a map that is not. */
  readonly strategy?: "merge" | "replace";
  /** The field that matches the items of a merged list. Absent for a list of plain values. */
  readonly mergeKey?: string;
  readonly fields?: ReadonlyMap<string, MergeRules>;
  /** For a list's items, or a free-form map's values. */
  readonly elements?: MergeRules;
}

/** What merging needs to know of one kind. */
export interface Model {
  /** Whether the server accepts strategic merge patches for the kind. For a custom resource it does not. */
  readonly isBuiltIn: boolean;
  readonly rules: MergeRules;
}

const KIND = "x-kubernetes-group-version-kind";

function dig(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((parent, key) => (isRecord(parent) ? getField(parent, key) : undefined), value);
}

function entriesOf(value: unknown): [string, unknown][] {
  return isRecord(value) ? Object.entries(value) : [];
}

/** Turns schemas into rules, and leaves out every branch that has none. */
class RuleReader {
  readonly #schemas: unknown;
  readonly #named = new Map<string, MergeRules | undefined>();

  constructor(schemas: unknown) {
    this.#schemas = schemas;
  }

  named(name: string): MergeRules | undefined {
    if (!this.#named.has(name)) {
      // Registered before it is read, since a schema may refer to itself.
      const rules: MergeRules = {};
      this.#named.set(name, rules);
      const read = this.#read(dig(this.#schemas, name));
      this.#named.set(name, read && Object.assign(rules, read));
    }
    return this.#named.get(name);
  }

  #read(schema: unknown): MergeRules | undefined {
    if (!isRecord(schema)) return undefined;
    const reference = schema.$ref ?? (Array.isArray(schema.allOf) ? dig(schema.allOf[0], "$ref") : undefined);
    const shape =
      typeof reference === "string"
        ? this.named(reference.replace("#/components/schemas/", ""))
        : this.#readShape(schema);
    const declared = schema["x-kubernetes-patch-strategy"];
    const strategies = typeof declared === "string" ? declared.split(",") : [];
    const strategy = strategies.find((each) => each === "merge" || each === "replace");
    if (!strategy) return shape;
    const mergeKey = schema["x-kubernetes-patch-merge-key"];
    return { ...shape, strategy, ...(typeof mergeKey === "string" && { mergeKey }) };
  }

  #readShape(schema: Record<string, unknown>): MergeRules | undefined {
    const elements = this.#read(schema.items ?? schema.additionalProperties);
    if (elements) return { elements };
    const fields = new Map<string, MergeRules>();
    for (const [name, property] of entriesOf(schema.properties)) {
      const rules = this.#read(property);
      if (rules) fields.set(name, rules);
    }
    return fields.size > 0 ? { fields } : undefined;
  }
}

/** The models in one group version's OpenAPI v3 document, by kind. They keep nothing else of it alive. */
export function readModels(document: unknown, apiVersion: string): Map<string, Model> {
  checkDepth(document);
  const kindOf = (type: unknown): string | undefined => {
    if (!isRecord(type) || typeof type.kind !== "string") return undefined;
    return [type.group, type.version].filter(Boolean).join("/") === apiVersion ? type.kind : undefined;
  };
  const builtIn = new Set<string | undefined>();
  for (const [, path] of entriesOf(dig(document, "paths"))) {
    if (dig(path, "patch", "requestBody", "content", "application/strategic-merge-patch+json")) {
      builtIn.add(kindOf(dig(path, "patch", KIND)));
    }
  }

  const schemas = dig(document, "components", "schemas");
  const reader = new RuleReader(schemas);
  const models = new Map<string, Model>();
  for (const [name, schema] of entriesOf(schemas)) {
    for (const kind of [dig(schema, KIND)].flat().map(kindOf)) {
      if (kind) models.set(kind, { isBuiltIn: builtIn.has(kind), rules: reader.named(name) ?? {} });
    }
  }
  return models;
}
