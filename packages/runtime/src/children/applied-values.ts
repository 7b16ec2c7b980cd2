import { getField, isRecord, jsonEqual, parseJson, setField } from "@keelson/core";

/** A `fieldsV1` tree: `f:name` for a field, `k:{...}` for a keyed list item, `v:...` for a set member. */
export type FieldSet = { [path: string]: FieldSet };

function listItems(list: readonly unknown[], fields: FieldSet): unknown[] {
  const selectors = Object.entries(fields)
    .filter(([path]) => path !== ".")
    .map(([path, children]) => ({
      isKeyed: path.startsWith("k:"),
      wanted: parseJson(path.slice(2)),
      children,
    }));
  return list.flatMap((item) => {
    const selector = selectors.find(({ isKeyed, wanted }) =>
      isKeyed && isRecord(wanted) && isRecord(item)
        ? Object.entries(wanted).every(([key, value]) => jsonEqual(getField(item, key), value))
        : jsonEqual(item, wanted),
    );
    return selector ? [appliedValues(item, selector.children)] : [];
  });
}

/**
 * The part of a stored object that one field manager owns. It equals what that manager last applied,
 * unless someone has changed it since or the server stored it in another form.
 */
export function appliedValues(value: unknown, fields: FieldSet): unknown {
  const paths = Object.keys(fields);
  if (paths.length === 0) return value;
  if (Array.isArray(value)) return listItems(value, fields);
  if (!isRecord(value)) return value;
  const owned: Record<string, unknown> = {};
  for (const path of paths) {
    if (!path.startsWith("f:")) continue;
    const name = path.slice(2);
    // An owned field that the server left out stays in as null, so that it differs from one never applied.
    setField(owned, name, appliedValues(getField(value, name) ?? null, fields[path] ?? {}));
  }
  return owned;
}
