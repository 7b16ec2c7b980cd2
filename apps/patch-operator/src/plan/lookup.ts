import type { Client } from "@keelson/operator";
import type { Redactor } from "@keelson/runtime";

export interface LookupOptions {
  signal?: AbortSignal;
  /** Is shown every object that is read. */
  redactor?: Redactor;
}

/** `lookup apiVersion kind namespace name`, with the rights of `client` and no others. */
export function templateFunctions(
  client: Client,
  { signal, redactor }: LookupOptions = {},
): { lookup: (...args: unknown[]) => Promise<unknown> } {
  return {
    async lookup(...args) {
      if (args.length !== 4 || !args.every((arg) => typeof arg === "string")) {
        throw new TypeError("lookup takes four strings: apiVersion, kind, namespace and name");
      }
      const [apiVersion = "", kindName = "", given, name] = args;
      const kind = await client.discover({ apiVersion, kind: kindName }, { signal });
      const namespace = (kind.namespaced && given) || undefined;
      if (name) {
        const object = await client.get(kind, { namespace, name }, { signal });
        if (object) redactor?.observe(kind, object);
        return object ?? {};
      }
      const { items, resourceVersion } = await client.list(kind, { namespace, signal });
      for (const item of items) redactor?.observe(kind, item);
      return { apiVersion, kind: `${kindName}List`, metadata: { resourceVersion }, items };
    },
  };
}
