import { ResourceDefinitionError } from "./definition-error.ts";

const TYPES = ["string", "integer", "number", "boolean", "date"] as const;

/** A column of `kubectl get`. */
export interface PrinterColumn {
  name: string;
  /** Such as `.spec.replicas`. */
  jsonPath: string;
  type: (typeof TYPES)[number];
  description?: string;
  /** Above 0, the column shows only with `-o wide`. */
  priority?: number;
}

export function printerColumns(own: readonly PrinterColumn[]): PrinterColumn[] {
  for (const [index, { name, jsonPath, type }] of own.entries()) {
    const field = `printerColumns[${index}]`;
    if (!name) throw new ResourceDefinitionError(field, "needs a name");
    if (!TYPES.includes(type)) throw new ResourceDefinitionError(field, `needs a type: ${TYPES.join(", ")}`);
    if (!jsonPath?.startsWith("."))
      throw new ResourceDefinitionError(field, "needs a jsonPath such as .spec.size");
  }
  const unlessReplaced = (column: PrinterColumn): PrinterColumn[] =>
    own.some(({ name }) => name.toLowerCase() === column.name.toLowerCase()) ? [] : [column];
  const ready = '.status.conditions[?(@.type=="Ready")]';
  return [
    ...unlessReplaced({ name: "Ready", type: "string", jsonPath: `${ready}.status` }),
    ...unlessReplaced({ name: "Reason", type: "string", jsonPath: `${ready}.reason` }),
    ...own,
    ...unlessReplaced({ name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" }),
  ];
}
