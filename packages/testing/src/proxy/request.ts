import { unescape } from "node:querystring";

export type Verb = "get" | "list" | "watch" | "create" | "update" | "patch" | "delete";

export interface ProxiedRequest {
  readonly method: string;
  /** Without the query. */
  readonly path: string;
  /** `undefined` for a method that Kubernetes gives no verb. Deleting a collection is `delete`. */
  readonly verb: Verb | undefined;
  /** The plural. `undefined` for discovery, `/version` and the like. */
  readonly resource: string | undefined;
  readonly subresource: string | undefined;
  readonly namespace: string | undefined;
  /** From the path, so a `create` has none. */
  readonly name: string | undefined;
  readonly query: Readonly<Record<string, string | undefined>>;
  /** When it arrived, in milliseconds since the epoch. */
  readonly time: number;
  /** The bearer token. */
  readonly token: string | undefined;
  /** The answer's code, even if the answer was then lost. `undefined` while there is none. */
  status: number | undefined;
}

const MATCHED_FIELDS = ["method", "verb", "resource", "subresource", "name", "namespace"] as const;

/** A test, or fields that must all be equal. `subresource: undefined` asks for none; leaving it out, for any. */
export type Match =
  | ((request: ProxiedRequest) => boolean)
  | Partial<Pick<ProxiedRequest, (typeof MATCHED_FIELDS)[number]>>;

export function matches(match: Match, request: ProxiedRequest): boolean {
  if (typeof match === "function") return match(request);
  return MATCHED_FIELDS.every((field) => !(field in match) || match[field] === request[field]);
}

const WRITE_VERBS: Readonly<Record<string, Verb>> = {
  POST: "create",
  PUT: "update",
  PATCH: "patch",
  DELETE: "delete",
};
const NAMESPACE_SUBRESOURCES = ["status", "finalize"];

export function isWrite({ method }: ProxiedRequest): boolean {
  return method in WRITE_VERBS;
}

type Address = Pick<ProxiedRequest, "resource" | "subresource" | "namespace" | "name">;

function addressOf(path: string): Address {
  const [root, ...rest] = path
    .split("/")
    .filter(Boolean)
    .map((segment) => unescape(segment));
  const parts = root === "api" ? rest.slice(1) : root === "apis" ? rest.slice(2) : [];
  const [first, second, third] = parts;
  const namespaced = first === "namespaces" && third !== undefined && !NAMESPACE_SUBRESOURCES.includes(third);
  const [resource, name, subresource] = namespaced ? parts.slice(2) : parts;
  return { resource, name, subresource, namespace: namespaced ? second : undefined };
}

export function describeRequest(
  { method, url, authorization }: { method: string; url: string; authorization: string | undefined },
  time: number,
): ProxiedRequest {
  const [path = ""] = url.split("?", 1);
  const query = Object.fromEntries(new URLSearchParams(url.slice(path.length)));
  const address = addressOf(path);
  const ofCollection = address.resource !== undefined && address.name === undefined;
  const read = !ofCollection ? "get" : query.watch === "true" || query.watch === "1" ? "watch" : "list";
  const verb = method === "GET" ? read : WRITE_VERBS[method];
  const token = authorization?.match(/^Bearer (.+)$/i)?.[1];
  return { method, path, verb, ...address, query, time, token, status: undefined };
}
