import { keyOf, type ObjectRef, type Stored } from "@keelson/operator";
import type { PreparedEntry, PreparedSource } from "./entry.ts";
import { inField, PlanError } from "./failure.ts";
import { templateFunctions } from "./lookup.ts";
import type { PlanContext } from "./plan-target.ts";

export type SourceReader = (source: PreparedSource, ref: ObjectRef) => Promise<Stored | undefined>;

const PATH_SEGMENT = /^(?!\.\.?$)[^/%]{1,253}$/;

/** The values that follow the target in the template's dot. */
export async function readSources(
  entry: PreparedEntry,
  target: Stored,
  { client, signal, redactor }: Pick<PlanContext, "client" | "signal" | "redactor">,
  read: SourceReader = ({ kind }, ref) => client.get(kind, ref, { signal }),
): Promise<unknown[]> {
  redactor?.observe(entry.kind, target);
  const functions = templateFunctions(client, { signal, redactor });
  const values: unknown[] = [];
  for (const source of entry.sources) {
    const { field, kind, select } = source;
    const render = async (part: "name" | "namespace"): Promise<string | undefined> => {
      const text = await inField(`${field}.${part}`, () =>
        source[part]?.render(target, { functions, signal }),
      );
      if (text === undefined || PATH_SEGMENT.test(text)) return text;
      throw new PlanError(`${field}.${part} does not yield a valid ${part}`);
    };
    const ref = { name: (await render("name")) ?? "", namespace: await render("namespace") };
    const object = await inField(field, () => read(source, ref));
    if (!object) throw new PlanError(`${field}: ${kind.kind} ${keyOf(ref)} does not exist`);
    redactor?.observe(kind, object);
    values.push(select ? await inField(`${field}.fieldPath`, () => select(object)[0]) : object);
  }
  return values;
}
