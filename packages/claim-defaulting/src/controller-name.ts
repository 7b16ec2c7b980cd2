import { createHash } from "node:crypto";
import { groupOf, type Kind } from "@keelson/core";

/** The most that Kubernetes takes after the slash of a qualified name, and within the runtime's limit. */
const LONGEST_NAME = 63;

function qualified(kind: Kind | string): string {
  return typeof kind === "string" ? kind : [kind.kind, groupOf(kind)].filter(Boolean).join(".");
}

/** `claimdefaulting/` and each `Kind.group` in lower case. A name too long is cut, and ends in a hash. */
export function controllerName(kind: Kind | string, ...more: (Kind | string)[]): string {
  const name = `claimdefaulting/${[kind, ...more].map(qualified).join("-")}`.toLowerCase();
  if (name.length <= LONGEST_NAME) return name;
  const hash = createHash("sha256").update(name).digest("hex").slice(0, 8);
  return `${name.slice(0, LONGEST_NAME - hash.length - 1)}-${hash}`;
}
