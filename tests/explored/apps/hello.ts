import { ConfigMap } from "@keelson/core";
import type { Step, TestContext } from "@keelson/testing";
import { expect } from "vitest";
import { loadHello } from "../../support/hello.ts";
import { edits, type ExploredApp, faults } from "../exploration.ts";

const { operator, Greeting } = await loadHello();

const at = ({ namespace }: TestContext, name: string) => ({ namespace, name });

function greet(spec: object): Step {
  return (t) => t.client.apply(Greeting, { metadata: at(t, "a"), spec }, { fieldManager: "user" });
}

function salute(salutation: string): Step {
  return (t) =>
    t.client.apply(ConfigMap, { metadata: at(t, "words"), data: { salutation } }, { fieldManager: "user" });
}

/** A Greeting is made and edited, its salutation changes and goes, and it is deleted. hello.test.ts has CI's share. */
export const helloApp: ExploredApp = {
  operator,
  explorations: {
    faults: faults(() => ({
      operator,
      before: salute("Hi"),
      steps: [
        greet({ name: "Ada" }),
        greet({ name: "Grace", salutationFrom: "words" }),
        salute("Hey"),
        (t) => t.client.delete(ConfigMap, at(t, "words")),
        (t) => t.client.delete(Greeting, at(t, "a")),
      ],
      invariants: {
        "a Greeting has a message, and leaves none": async (t) => {
          const greeting = await t.client.get(Greeting, at(t, "a"));
          const child = await t.client.get(ConfigMap, at(t, "a"));
          expect(child?.metadata.ownerReferences?.[0]?.uid).toBe(greeting?.metadata.uid);
        },
      },
    })),
    edits: edits(() => ({
      operator,
      kind: Greeting,
      from: { spec: { name: "Ada" } },
      before: salute("Hi"),
      values: { "spec.salutationFrom": ["words", "absent", "sample", ""] },
    })),
  },
};
