import { createHash } from "node:crypto";
import { type Container, parseQuantity, type Pod, type Quantity } from "@keelson/operator";
import { OVERRIDE_DOMAIN } from "./opt-in.ts";

const LONGEST_NAME = 63;
const HASH_LENGTH = 8;

export function originalRequestKey(container: string): string {
  const name = `original-cpu-request-${container}`;
  if (name.length <= LONGEST_NAME) return `${OVERRIDE_DOMAIN}/${name}`;
  // No container's name has a dot, so a shortened key is never another container's full one.
  const suffix = `.${createHash("sha256").update(container).digest("hex").slice(0, HASH_LENGTH)}`;
  return `${OVERRIDE_DOMAIN}/${name.slice(0, LONGEST_NAME - suffix.length)}${suffix}`;
}

/**
 * The CPU request that the container first came with, kept in an annotation. "None" is kept too, as 0,
 * or a second call would take our own result for the original.
 */
export function rememberCpuRequest(pod: Pod, container: Container): Quantity | undefined {
  const annotations = ((pod.metadata ??= {}).annotations ??= {});
  const saved = (annotations[originalRequestKey(container.name)] ??=
    container.resources?.requests?.cpu ?? "0");
  try {
    return parseQuantity(saved);
  } catch {
    // The pod's author wrote the annotation.
    return undefined;
  }
}
