import { type DiscoveredKind, isApiError } from "@keelson/core";
import { apiPath } from "./paths.ts";
import type { Requester } from "./requester.ts";

interface TypeName {
  apiVersion: string;
  kind: string;
}

interface ApiResource {
  name: string;
  kind: string;
  namespaced: boolean;
  verbs?: string[] | null;
  singularName?: string;
  shortNames?: string[];
}

export class UnknownKindError extends Error {
  override readonly name: string = "UnknownKindError";
  readonly apiVersion: string;
  readonly kind: string;
  /** The Kind that a plural, short or lower-case spelling stands for. */
  readonly suggestion: string | undefined;

  constructor({ apiVersion, kind }: TypeName, suggestion?: string) {
    const advice = suggestion
      ? `did you mean "${suggestion}"?`
      : "check the spelling, or install its CustomResourceDefinition";
    super(`The server has no kind ${JSON.stringify(kind)} in ${apiVersion}: ${advice}`);
    this.apiVersion = apiVersion;
    this.kind = kind;
    this.suggestion = suggestion;
  }
}

/** Also recognises the error from another copy of this package. */
export function isUnknownKindError(error: unknown): error is UnknownKindError {
  return error instanceof Error && error.name === "UnknownKindError";
}

/** A definition can be replaced by one with another scope, plural or subresources. */
const LIFETIME = 60_000;

function isTopLevel({ name }: ApiResource): boolean {
  return !name.includes("/");
}

function find(resources: ApiResource[], { apiVersion, kind }: TypeName): DiscoveredKind | undefined {
  const found = resources.find((resource) => resource.kind === kind && isTopLevel(resource));
  if (!found) return undefined;
  const hasStatus = resources.some(({ name }) => name === `${found.name}/status`);
  return {
    apiVersion,
    kind,
    plural: found.name,
    namespaced: found.namespaced,
    hasStatus,
    verbs: found.verbs ?? [],
  };
}

function suggest(resources: ApiResource[], spelling: string): string | undefined {
  return resources
    .filter(isTopLevel)
    .find(({ name, kind, singularName, shortNames = [] }) =>
      [name, kind.toLowerCase(), singularName, ...shortNames].includes(spelling.toLowerCase()),
    )?.kind;
}

/** Asks about one group version at a time, so that a broken group affects no other. Misses are not cached. */
export class Discovery {
  readonly #known = new Map<string, { resources: ApiResource[]; expires: number }>();

  async discover(
    requester: Requester,
    type: TypeName,
    signal: AbortSignal | undefined,
  ): Promise<DiscoveredKind> {
    signal?.throwIfAborted();
    const { clock } = requester.endpoint.deadline;
    const path = apiPath(type.apiVersion);
    const known = this.#known.get(path);
    const remembered = known && clock.monotonic() < known.expires && find(known.resources, type);
    if (remembered) return remembered;

    const answer = await requester
      .json({ method: "GET", path, subject: { verb: "get", resource: path }, signal })
      .catch((error: unknown) => {
        if (!isApiError(error, 404)) throw error;
      });
    const resources = (answer as { resources?: ApiResource[] } | undefined)?.resources ?? [];
    if (resources.length === 0) this.#known.delete(path);
    else this.#known.set(path, { resources, expires: clock.monotonic() + LIFETIME });
    const found = find(resources, type);
    if (!found) throw new UnknownKindError(type, suggest(resources, type.kind));
    return found;
  }
}
