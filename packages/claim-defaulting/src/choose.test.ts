import { expect, test } from "vitest";
import { chooseDefault } from "./choose.ts";

const made = (name: string, second: number, value = "true") => ({
  apiVersion: "v1",
  kind: "Class",
  metadata: {
    name,
    uid: name,
    resourceVersion: "1",
    creationTimestamp: `2026-01-01T00:00:0${second}Z`,
    annotations: { default: value },
  },
});

test("the default is the newest, then the lowest name, in any order of listing", () => {
  const classes = [made("a", 1), made("c", 2), made("b", 2), made("d", 3, "True")];
  for (const order of [classes, classes.toReversed()])
    expect(chooseDefault(order, ["other", "default"])?.metadata.name).toBe("b");
});
