import { isRecord, type ObjectMeta, parseJson, type RequestOptions, type StoredMeta } from "@keelson/core";

/** A quote inside a string is escaped, so this matches only a key, and runs to the first `]` outside a string. */
const FIELD = /,"managedFields":(\[[^"\]]*(?:"[^"\\]*(?:\\.[^"\\]*)*"[^"\]]*)*\])/g;

/** The objects of a list or a watch event, or else the answer itself. */
function objectsOf(answer: unknown): unknown[] {
  if (!isRecord(answer)) return [];
  if (isRecord(answer.metadata) && answer.metadata.uid) return [answer];
  return Array.isArray(answer.items) ? answer.items : [answer.object];
}

function withoutManagedFields(metadata: Record<string, unknown>): ObjectMeta {
  // `delete` would turn the object into a hash table, at three times the memory.
  const rest: Record<string, unknown> = {};
  for (const key in metadata) if (key !== "managedFields") rest[key] = metadata[key];
  return rest;
}

/**
 * Parses an answer, except that each object's `managedFields` goes to `take` as text. It is half of the bytes, and
 * its ever new keys are the slowest thing to parse.
 *
 * An answer that has a field of that name anywhere else is parsed whole, and `take` is not called.
 */
export function parseTakingManagedFields(
  text: string,
  take: NonNullable<RequestOptions["takeManagedFields"]>,
): unknown {
  const taken: string[] = [];
  let answer: unknown;
  try {
    const cut = text.replace(FIELD, (_, json: string) => {
      taken.push(json);
      return ',"managedFields":0';
    });
    answer = parseJson(cut);
  } catch {
    return parseJson(text);
  }
  const marked = objectsOf(answer).filter(
    (object): object is { metadata: Record<string, unknown> } =>
      isRecord(object) && isRecord(object.metadata) && object.metadata.managedFields === 0,
  );
  if (marked.length !== taken.length) return parseJson(text);
  marked.forEach((object: { metadata: object }, index) => {
    object.metadata = withoutManagedFields(object.metadata as Record<string, unknown>);
    take(object.metadata as StoredMeta, taken[index] ?? "");
  });
  return answer;
}
