import { ConfigurationError, ConnectionError, isApiError } from "@keelson/core";
import type { Kind, KubeObject, ListOptions, ObjectList } from "@keelson/core";
import { metadataAccept, withKind } from "./bodies.ts";
import { collectionTarget, query, selectorsOf } from "./paths.ts";
import type { Requester } from "./requester.ts";

interface Page {
  metadata?: { resourceVersion?: string; continue?: string };
  items?: KubeObject[] | null;
}

const PAGED_ATTEMPTS = 2;

export async function* listPages(
  requester: Requester,
  kind: Kind,
  options: ListOptions,
): AsyncGenerator<ObjectList<KubeObject>> {
  const { signal, takeManagedFields, metadataOnly, pageSize: limit = 500 } = options;
  if (!Number.isInteger(limit) || limit < 0) {
    throw new ConfigurationError(`pageSize must be a whole number (0 for no paging), but is ${limit}`);
  }
  const { path, subject } = collectionTarget("list", kind, options.namespace);
  const accept = metadataOnly ? metadataAccept("PartialObjectMetadataList") : undefined;
  const selectors = selectorsOf(options);
  const { resourceVersion } = options;
  const version = resourceVersion ? { resourceVersion, resourceVersionMatch: "Exact" } : {};
  let token: string | undefined;
  do {
    const call = {
      method: "GET",
      path: path + query({ limit, continue: token, ...(token ? {} : version), ...selectors }),
      subject,
      accept,
      signal,
      takeManagedFields,
    };
    const page = (await requester.json(call)) as Page | undefined;
    // Taking it for an empty list would tell the caller that everything was deleted.
    if (page?.items === undefined)
      throw new ConnectionError(`The answer for ${subject.resource} is not a list`);
    token = page.metadata?.continue;
    const items = (page.items ?? []).map((item) => withKind(kind, item, metadataOnly));
    yield { items, resourceVersion: page.metadata?.resourceVersion ?? "" };
  } while (token);
}

export async function list(
  requester: Requester,
  kind: Kind,
  options: ListOptions,
): Promise<ObjectList<KubeObject>> {
  for (let attempt = 1; ; attempt++) {
    const paged = attempt <= PAGED_ATTEMPTS;
    const pages: ObjectList<KubeObject>[] = [];
    try {
      // When snapshots keep expiring before their last page, only a single request can finish.
      for await (const page of listPages(requester, kind, paged ? options : { ...options, pageSize: 0 })) {
        pages.push(page);
      }
      return { items: pages.flatMap((page) => page.items), resourceVersion: pages[0]?.resourceVersion ?? "" };
    } catch (error) {
      if (!paged || pages.length === 0 || !isApiError(error, 410)) throw error;
    }
  }
}
