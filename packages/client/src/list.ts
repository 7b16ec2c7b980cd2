import { ConfigurationError, ConnectionError, isApiError } from "@keelson/core";
import type { Kind, KubeObject, ListOptions, ObjectList, Stored } from "@keelson/core";
import { metadataAccept, withKind } from "./bodies.ts";
import { ListBody } from "./list-body.ts";
import { collectionTarget, query, selectorsOf } from "./paths.ts";
import { type Call, parseAnswer, type Requester } from "./requester.ts";

interface Page {
  metadata?: { resourceVersion?: string; continue?: string; remainingItemCount?: number };
  /** One that was refused is `undefined`. */
  items?: (KubeObject | undefined)[] | null;
}

const PAGED_ATTEMPTS = 2;
const USUAL_PAGE = 500;
const PAGE_BYTES = 4 * 2 ** 20;

/** Each page costs etcd a count of all that follow it, so pages grow with the list, for as long as they stay small in bytes. */
function nextLimit(listed: number, remaining: number, bytesEach: number): number {
  return Math.ceil(Math.min(Math.max(USUAL_PAGE, listed / 4, remaining / 20), PAGE_BYTES / bytesEach));
}

async function getPage(
  requester: Requester,
  call: Call,
  admits?: (item: KubeObject) => boolean,
): Promise<{ page: Page | undefined; bytes: number }> {
  const parse = (text: string): unknown =>
    parseAnswer(text, requester.endpoint.deadline.host, call.takeManagedFields);
  let body: ListBody | undefined;
  await requester.send({
    ...call,
    newReader: () =>
      (body = admits ? new ListBody(parse, 0, (item) => admits(item as KubeObject)) : new ListBody(parse)),
  });
  return { page: body?.finish() as Page | undefined, bytes: body?.bytes ?? 0 };
}

export async function* listPages(
  requester: Requester,
  kind: Kind,
  options: ListOptions,
): AsyncGenerator<ObjectList<KubeObject>> {
  const { signal, takeManagedFields, metadataOnly, pageSize } = options;
  let limit = pageSize ?? USUAL_PAGE;
  if (!Number.isInteger(limit) || limit < 0) {
    throw new ConfigurationError(`pageSize must be a whole number (0 for no paging), but is ${limit}`);
  }
  const { path, subject } = collectionTarget("list", kind, options.namespace);
  const accept = metadataOnly ? metadataAccept("PartialObjectMetadataList") : undefined;
  const selectors = selectorsOf(options);
  const { resourceVersion } = options;
  const resourceVersionMatch = resourceVersion === "0" ? undefined : "Exact";
  const version = resourceVersion ? { resourceVersion, resourceVersionMatch } : {};
  const admits =
    options.admits &&
    ((item: KubeObject): boolean => options.admits?.(withKind(kind, item, metadataOnly) as Stored) === true);
  let token: string | undefined;
  let listed = 0;
  do {
    const call = {
      method: "GET",
      path: path + query({ limit, continue: token, ...(token ? {} : version), ...selectors }),
      subject,
      accept,
      signal,
      takeManagedFields,
    };
    const { page, bytes } = await getPage(requester, call, admits);
    // Taking it for an empty list would tell the caller that everything was deleted.
    if (page?.items === undefined)
      throw new ConnectionError(`The answer for ${subject.resource} is not a list`);
    token = page.metadata?.continue;
    const all = page.items ?? [];
    const items = all.filter((item) => item !== undefined).map((item) => withKind(kind, item, metadataOnly));
    listed += all.length;
    if (pageSize === undefined && all.length > 0)
      limit = nextLimit(listed, page.metadata?.remainingItemCount ?? 0, bytes / all.length);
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
