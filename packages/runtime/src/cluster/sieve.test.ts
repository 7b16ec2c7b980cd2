import { type Client, ConfigMap, type ListOptions, type Stored } from "@keelson/core";
import { expect, test } from "vitest";
import { isStub, sieve } from "./sieve.ts";

const objects = ["kept", "refused", "foreign"].map((name) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, uid: name, resourceVersion: "1", creationTimestamp: "2026-01-01T00:00:00Z" },
}));

test("a list holds a stub for what is refused, and nothing of what is another's", async () => {
  const held: string[] = [];
  const client = {
    async *listPages(_: unknown, { admits = () => true }: ListOptions) {
      const items = objects.filter(admits);
      held.push(...items.map(({ metadata }) => metadata.name));
      yield { items, resourceVersion: "1" };
    },
  } as unknown as Client;
  const source = sieve(client, ({ metadata }) => metadata.name === "kept");
  const admits = ({ metadata }: Stored): boolean => metadata.name !== "foreign";
  const [page] = await Array.fromAsync(source.listPages(ConfigMap, { admits }));
  expect(page?.items.map((item) => [item.metadata.name, isStub(item)])).toEqual([
    ["refused", true],
    ["kept", false],
  ]);
  expect(held).toEqual(["kept"]);
});

test("a list of metadata alone is not shown to a filter that expects whole objects", async () => {
  const client = {
    async *listPages(_: unknown, { admits = () => true }: ListOptions) {
      yield { items: objects.filter(admits), resourceVersion: "1" };
    },
  } as unknown as Client;
  const shown: Stored[] = [];
  const source = sieve(client, (object) => shown.push(object) > 0);
  const pages = await Array.fromAsync(source.listPages(ConfigMap, { metadataOnly: true }));
  expect([pages, shown]).toEqual([[{ items: objects, resourceVersion: "1" }], []]);
});
