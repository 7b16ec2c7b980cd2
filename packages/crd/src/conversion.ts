import { createHash } from "node:crypto";
import {
  cloneJson,
  getField,
  isRecord,
  jsonEqual,
  type JSONSchemaProps,
  type KubeObject,
  parseJson,
  stringifyJson,
} from "@keelson/core";
import { applyDefaults } from "./defaults.ts";
import { droppableParts, filterDroppable } from "./droppable.ts";
import { convertIncomplete } from "./incomplete.ts";
import { isContainer } from "./json-schema.ts";
import { prune } from "./prune.ts";
import { type Choice, differences, type Remainder, remainderOf, restore, sortKeys } from "./remainder.ts";

/** Holds, for each other version, what the object's present version cannot express. */
export const CONVERSION_ANNOTATION = "keelson.dev/conversion";
const MARK_PREFIX = `${CONVERSION_ANNOTATION}.`;

/** Its message reaches whoever reads the resource, so it quotes no values. Its `cause` may. */
export class ConversionError extends Error {
  override readonly name = "ConversionError";
}

type Fields = Record<string, unknown>;

export interface Version {
  name: string;
  apiVersion: string;
  schema: JSONSchemaProps;
}

export interface Spoke extends Version {
  toHub: (content: Fields) => unknown;
  fromHub: (content: Fields) => unknown;
}

/** One direction between the hub and another version. */
interface Leg {
  from: Version;
  to: Version;
  label: string;
  map: (content: Fields) => unknown;
}

interface Note extends Remainder {
  /** A hash of the converted content, which tells whether anyone has edited it since. */
  hash?: unknown;
  /**
   * Names an empty annotation for each kept field. The server works out what an apply drops key by
   * key, in every manager's version, so a field with no key of its own there could never be dropped.
   */
  marks?: unknown;
}

/** Guarantees: converting there and back gives the same object, and an edit in between is kept. */
export function createConversion(
  kind: string,
  hub: Version,
  spokes: readonly Spoke[],
): (object: KubeObject, toApiVersion: string) => KubeObject {
  function legsOf(apiVersion: string | undefined): { up: Leg; down: Leg } | undefined {
    if (apiVersion === hub.apiVersion) return undefined;
    const spoke = spokes.find((version) => version.apiVersion === apiVersion);
    if (!spoke) {
      const names = [hub, ...spokes].map((version) => version.apiVersion).join(", ");
      throw new ConversionError(`${kind} converts only between ${names}`);
    }
    return {
      up: { from: spoke, to: hub, label: `toHub of ${kind} ${spoke.name}`, map: spoke.toHub },
      down: { from: hub, to: spoke, label: `fromHub of ${kind} ${spoke.name}`, map: spoke.fromHub },
    };
  }

  return (object, toApiVersion) => {
    const [source, target] = [legsOf(object.apiVersion), legsOf(toApiVersion)];
    if (object.apiVersion === toApiVersion) return object;
    const inHub = source ? travel(object, source.up, source.down) : object;
    return target ? travel(inHub, target.down, target.up) : inHub;
  };
}

function travel(object: KubeObject, there: Leg, back: Leg): KubeObject {
  const { apiVersion: _apiVersion, kind, metadata, ...content } = object;
  const { [CONVERSION_ANNOTATION]: text, ...annotations } = metadata?.annotations ?? {};
  const { [there.to.name]: note, [there.from.name]: _stale, ...notes } = readNotes(text);

  let converted = translate(content, there);
  if (isRecord(note)) {
    const dropped = new Set(marksOf(note).filter((mark) => annotations[MARK_PREFIX + mark] === undefined));
    const keep = (path: string): boolean => dropped.size === 0 || !dropped.has(hashOf([there.to.name, path]));
    converted = fieldsOf(filterDroppable(there.to.schema, recover(note, content, converted, back), keep));
  }
  const left = noteOf(content, converted, back);
  if (left) notes[there.from.name] = left;

  const marks = new Set(Object.values(notes).flatMap(marksOf));
  for (const key of Object.keys(annotations)) {
    if (key.startsWith(MARK_PREFIX) && !marks.has(key.slice(MARK_PREFIX.length))) delete annotations[key];
  }
  for (const mark of marksOf(left)) annotations[MARK_PREFIX + mark] = "";
  if (Object.keys(notes).length > 0) annotations[CONVERSION_ANNOTATION] = stringifyJson(sortKeys(notes));
  const { annotations: _replaced, ...rest } = metadata ?? {};
  return {
    ...converted,
    apiVersion: there.to.apiVersion,
    kind,
    metadata: Object.keys(annotations).length > 0 ? { ...rest, annotations } : rest,
  };
}

/** What converting back would lose of `content`, if anything. */
function noteOf(content: Fields, converted: Fields, back: Leg): Note | undefined {
  const { name, schema } = back.to;
  const bare = translateBare(converted, back);
  const lossy = applyDefaults(schema, bare);
  if (jsonEqual(lossy, content)) return undefined;
  const [expressed, defaulted] = [droppableParts(schema, bare), droppableParts(schema, lossy)];
  const marks = [...droppableParts(schema, content)]
    .filter(
      ([path, part]) => !expressed.has(path) && (isContainer(part) || !jsonEqual(part, defaulted.get(path))),
    )
    .map(([path]) => hashOf([name, path]));
  return { ...remainderOf(schema, lossy, content), hash: hashOf(converted), marks: marks.toSorted() };
}

function marksOf(note: unknown): string[] {
  const { marks } = fieldsOf(note);
  return Array.isArray(marks) ? marks.filter((mark) => typeof mark === "string") : [];
}

/** Puts back what `plain` lacks, except where that would change what a client wrote in `content`. */
function recover(note: Note, content: Fields, plain: Fields, back: Leg): Fields {
  const { schema } = back.from;
  const restored = (choose: Choice): Fields => fieldsOf(prune(schema, restore(schema, note, plain, choose)));
  const paths = new Set<string>();
  const everything = restored((path) => Boolean(paths.add(path)));
  if (note.hash === hashOf(content)) return everything;

  const changedBy = (candidate: Fields): string[] => differences(translate(candidate, back), content);
  const unavoidable = new Set(changedBy(plain));
  const keepsEdits = (candidate: Fields): boolean =>
    changedBy(candidate).every((path) => unavoidable.has(path));
  if (keepsEdits(everything)) return everything;

  // Declining a whole list offers its items, so `paths` grows while it is walked.
  const chosen = new Set<string>();
  const choose: Choice = (path) => paths.add(path) && chosen.has(path);
  restored(choose);
  // Each try converts the whole object and few paths undo an edit, so they are tried in groups that grow while they pass.
  for (let at = 0, size = 1; at < paths.size;) {
    const group = [...paths].slice(at, at + size);
    for (const path of group) chosen.add(path);
    const isKept = keepsEdits(restored(choose));
    if (!isKept) for (const path of group) chosen.delete(path);
    if (isKept || group.length === 1) at += group.length;
    size = isKept ? 2 * size : Math.ceil(group.length / 2);
  }
  return restored(choose);
}

/** Runs the author's function, and gives its result as the server would store it. */
function translate(content: Fields, leg: Leg): Fields {
  return fieldsOf(applyDefaults(leg.to.schema, translateBare(content, leg)));
}

function translateBare(content: Fields, { from, to, label, map }: Leg): Fields {
  const given = { spec: {}, status: {}, ...fieldsOf(applyDefaults(from.schema, content)) };
  const mapped = convertIncomplete(from.schema, given, (complete) => {
    let result: unknown;
    try {
      result = map(fieldsOf(cloneJson(complete)));
    } catch (cause) {
      throw new ConversionError(`${label} threw: it must take every object that its schema allows`, {
        cause,
      });
    }
    if (!isRecord(result) || !isRecord(result.spec)) {
      throw new ConversionError(`${label} must return { spec, status }, and not a promise`);
    }
    return parseJson(stringifyJson({ spec: result.spec, status: result.status }));
  });

  const { spec, status: own } = fieldsOf(mapped);
  const carried = ["conditions", "observedGeneration"].map((key) => [
    key,
    getField(fieldsOf(content.status), key),
  ]);
  const status = {
    ...Object.fromEntries(carried.filter(([, value]) => value !== undefined)),
    ...fieldsOf(own),
  };
  const hasStatus = content.status !== undefined || Object.keys(status).length > 0;
  const result = { ...(spec !== undefined && { spec }), ...(hasStatus && { status }) };
  return fieldsOf(prune(to.schema, result));
}

/** A damaged annotation counts as none: one bad object must not fail a whole list. */
function readNotes(text: string | undefined): Fields {
  try {
    return text === undefined ? {} : fieldsOf(parseJson(text));
  } catch {
    return {};
  }
}

function hashOf(content: object): string {
  return createHash("sha256")
    .update(stringifyJson(sortKeys(content)))
    .digest("hex")
    .slice(0, 16);
}

function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}
