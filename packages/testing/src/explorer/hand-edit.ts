import { type Client, isApiError, isRecord, type Kind, type KubeObject, type Stored } from "@keelson/core";
import { draw } from "./random.ts";

const NOT_CONTENT = new Set(["apiVersion", "kind", "metadata", "status"]);
/** Any other field of a list's item may be its key. A change to that adds an item, which is not drift. */
const WITHIN_LISTS = new Set(["image", "value"]);

interface Leaf {
  path: readonly string[];
  value: string | number | boolean;
}

function leavesOf(value: unknown, path: readonly string[], isInList: boolean): Leaf[] {
  if (Array.isArray(value))
    return value.flatMap((item, index) => leavesOf(item, [...path, `${index}`], true));
  if (isRecord(value))
    return Object.entries(value).flatMap(([key, field]) => leavesOf(field, [...path, key], isInList));
  const isScalar = typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  return isScalar && (!isInList || WITHIN_LISTS.has(path.at(-1) ?? "")) ? [{ path, value }] : [];
}

/** Four letters are base64 as well, so a Secret takes them. */
function otherThan(value: Leaf["value"]): Leaf["value"] {
  if (typeof value === "string") return value === "edit" ? "hand" : "edit";
  return typeof value === "number" ? value + 1 : !value;
}

function pointerTo(path: readonly string[]): string {
  return path.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** A JSON patch that changes every label and annotation in `written`, but for the runtime's own. */
export function metadataEdits(
  written: KubeObject | undefined,
): { op: "add"; path: string; value: Leaf["value"] }[] {
  const { labels, annotations } = written?.metadata ?? {};
  return leavesOf({ labels, annotations }, ["metadata"], false)
    .filter(({ path }) => !path.at(-1)?.startsWith("keelson.dev/"))
    .map(({ path, value }) => ({ op: "add", path: pointerTo(path), value: otherThan(value) }));
}

/** Changes one field that the operator set in `written`, and gives its path. There is none if the server lets none change. */
export async function editByHand(
  admin: Client,
  kind: Kind,
  { child, written, seed }: { child: Stored; written: KubeObject; seed: number },
): Promise<string | undefined> {
  const leaves = Object.entries(written)
    .flatMap(([key, field]) => (NOT_CONTENT.has(key) ? [] : leavesOf(field, [key], false)))
    .sort((a, b) => draw(seed, ...a.path) - draw(seed, ...b.path));
  for (const { path, value } of leaves) {
    const body = [{ op: "replace", path: pointerTo(path), value: otherThan(value) }] as const;
    try {
      await admin.patch(
        kind,
        child.metadata,
        { type: "json", body: [...body] },
        { fieldManager: "kubectl-edit" },
      );
      return path.join(".");
    } catch (error) {
      if (!isApiError(error) || !(error.blamesRequest || error.isDenial)) throw error;
    }
  }
  return undefined;
}
