import { qualifiedName, typeName } from "./names.ts";
import { headerOf, referenceOf } from "./render.ts";
import type { Schema, ServedApi } from "./served-api.ts";

const EMBEDDABLE = [
  "core.Affinity",
  "core.Container",
  "core.EnvVar",
  "meta.LabelSelector",
  "core.ResourceRequirements",
  "core.Toleration",
];

const QUANTITY_PATTERN = String.raw`^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$`;
const QUANTITY = { "x-kubernetes-int-or-string": true, pattern: QUANTITY_PATTERN };

/** Types with their own JSON encoding. A structural schema's only union is int-or-string. */
const INLINED: Record<string, object> = {
  "meta.Quantity": QUANTITY,
  "meta.IntOrString": { "x-kubernetes-int-or-string": true },
};

const KEPT = new Set([
  "type",
  "format",
  "enum",
  "required",
  "x-kubernetes-list-type",
  "x-kubernetes-list-map-keys",
  "x-kubernetes-map-type",
]);

/** Gives the unformatted text of a module with one structural schema for each embeddable type. */
export function renderEmbeddable(api: ServedApi): string {
  const names: string[] = [];
  const declarations = EMBEDDABLE.map((wanted) => {
    const id = [...api.schemas.keys()].find((candidate) => qualifiedName(candidate) === wanted);
    if (!id) throw new Error(`The server publishes no schema for ${wanted}`);
    const name = typeName(id);
    names.push(name);
    const structure = JSON.stringify(toStructural({ $ref: id }, api));
    const type = structure.includes(JSON.stringify(QUANTITY_PATTERN)) ? `${name}<string | number>` : name;
    const constant = `${name.charAt(0).toLowerCase()}${name.slice(1)}Schema`;
    return `export const ${constant}: Embeddable<${type}> = { structure: ${structure} };\n`;
  });
  const imports =
    `import type { ${names.join(", ")} } from "@keelson/core";\n` +
    'import type { Embeddable } from "../embed.ts";\n';
  const quantity = `export const quantitySchema: Embeddable<string | number> = { structure: ${JSON.stringify(QUANTITY)} };\n`;
  return [headerOf(api), imports, ...declarations, quantity].join("\n");
}

/** Most published defaults are Go's zero values, so one is kept only where an optional list key needs it. */
function toStructural(schema: Schema, api: ServedApi, listKeys: string[] = []): object {
  const id = referenceOf(schema);
  if (id) {
    const target = api.schemas.get(id);
    if (!target) throw new Error(`The OpenAPI refers to ${id} but does not define it`);
    return INLINED[qualifiedName(id)] ?? toStructural(target, api, listKeys);
  }
  const { items, properties, additionalProperties, required } = schema;
  const fields = Object.entries(properties ?? {}).map(([name, property]) => {
    const needsDefault = listKeys.includes(name) && !required?.includes(name);
    return [name, { ...toStructural(property, api), ...(needsDefault && { default: property.default }) }];
  });
  return {
    ...Object.fromEntries(Object.entries(schema).filter(([keyword]) => KEPT.has(keyword))),
    ...(items && { items: toStructural(items, api, schema["x-kubernetes-list-map-keys"]) }),
    ...(properties && { properties: Object.fromEntries(fields) }),
    ...(additionalProperties && { additionalProperties: toStructural(additionalProperties, api) }),
  };
}
