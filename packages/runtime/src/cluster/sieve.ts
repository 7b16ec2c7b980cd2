import type { Client, Kind, ListOptions, ObjectOf, Stored } from "@keelson/core";

/** Stands for an object that is not kept, so that an informer can still tell when it changes or goes. */
type Stub = Stored & { isStub: true };

export function isStub(object: Stored): boolean {
  return (object as Partial<Stub>).isStub === true && !object.metadata.creationTimestamp;
}

function stubOf<K extends Kind>({ apiVersion, kind, metadata }: Stored): ObjectOf<K> {
  const { name, namespace, uid, resourceVersion } = metadata;
  const stub: Stub = { apiVersion, kind, metadata: { name, namespace, uid, resourceVersion }, isStub: true };
  return stub as ObjectOf<K>;
}

/** A source for an informer, in which every object that `keeps` refuses is a stub. */
export function sieve(
  client: Client,
  keeps: (object: Stored) => boolean,
  { metadataOnly = false }: { metadataOnly?: boolean } = {},
): Pick<Client, "listPages" | "watch"> {
  const sift = <K extends Kind>(object: ObjectOf<K>): ObjectOf<K> =>
    keeps(object) ? object : stubOf(object);
  return {
    async *listPages<K extends Kind>(kind: K, options: ListOptions = {}) {
      // An informer that only asks how far the server has got fetches less than `keeps` may look at.
      if (options.metadataOnly && !metadataOnly) return yield* client.listPages(kind, options);
      const stubs: ObjectOf<K>[] = [];
      // Refused objects tend to be many or large, so each is let go as it arrives.
      const admits = (object: Stored): boolean => {
        if (options.admits?.(object) === false) return false;
        if (keeps(object)) return true;
        stubs.push(stubOf(object));
        return false;
      };
      // Stubs go first, since one from a request that was sent again must give way to its object.
      for await (const page of client.listPages(kind, { ...options, admits }))
        yield { ...page, items: stubs.splice(0).concat(page.items.map(sift)) };
    },
    async *watch(kind, options) {
      for await (const event of client.watch(kind, options))
        yield event.type === "BOOKMARK" ? event : { ...event, object: sift(event.object) };
    },
  };
}
