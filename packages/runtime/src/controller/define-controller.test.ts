import { ConfigMap, Secret } from "@keelson/core";
import { expect, test } from "vitest";
import { defineController } from "./define-controller.ts";

test.each([
  [{ for: undefined }, 'needs "for"'],
  [{ reconcile: undefined }, '"reconcile" must be a function'],
  [{ workers: 0 }, '"workers"'],
  [{ timeout: "soon" }, "not a duration"],
  [{ backoff: { initial: 10, max: 5 } }, "initial <= max"],
  [{ finalizer: { name: "cleanup", preRemove() {} } }, "example.com/cleanup"],
  [{ status: true }, "no status subresource"],
])("refuses %j at definition", (mistake, message) => {
  expect(() => defineController({ for: ConfigMap, reconcile() {}, ...(mistake as object) })).toThrow(message);
});

test("reading a kind grants no write", () => {
  const { permissions } = defineController({ for: ConfigMap, reads: [Secret], reconcile() {} });
  expect(new Set(permissions.flatMap(({ verbs }) => verbs))).toEqual(new Set(["get", "list", "watch"]));
});
