import {
  ConfigMap,
  defineController,
  defineResource,
  messageOf,
  requeueAfter,
  TerminalError,
} from "@keelson/operator";
import { z } from "zod";
import { API, create, type Exhibit, exhibit, OutsideSystem } from "./exhibit.ts";

const Banner = defineResource({
  ...API,
  kind: "Banner",
  spec: z.object({ text: z.string() }),
  status: z.object({ shown: z.string().optional() }),
});
const showBanner = defineController({
  for: Banner,
  owns: [ConfigMap],
  async reconcile({ spec }, ctx) {
    await ctx.apply(ConfigMap, { metadata: { name: "banner" }, data: spec });
  },
});

export const trustedStatus: Exhibit = exhibit("trusted-status", {
  buggy: defineController({
    for: Banner,
    owns: [ConfigMap],
    async reconcile({ spec }, ctx) {
      // Bug: what was once written is taken to be there still.
      if (ctx.status.shown === spec.text) return;
      await ctx.apply(ConfigMap, { metadata: { name: "banner" }, data: spec });
      ctx.status.shown = spec.text;
    },
  }),
  mended: showBanner,
  steps: [create(Banner, { text: "Welcome" })],
});

export const impatient: Exhibit = exhibit("impatient", {
  buggy: defineController({
    for: Banner,
    owns: [ConfigMap],
    async reconcile({ spec }, ctx) {
      const apply = () => ctx.apply(ConfigMap, { metadata: { name: "banner" }, data: spec });
      // Bug: what fails twice in a row is taken to fail for ever.
      await apply()
        .catch(apply)
        .catch((error: unknown) => Promise.reject(new TerminalError(messageOf(error))));
    },
  }),
  mended: showBanner,
  steps: [create(Banner, { text: "Welcome" })],
});

const Queue = defineResource({ ...API, kind: "Queue", spec: z.object({ size: z.int() }) });
const broker = new OutsideSystem(() => new Set<string>());

export const namedByUid: Exhibit = exhibit("named-by-uid", {
  buggy: defineController({
    for: Queue,
    async reconcile({ metadata }, ctx) {
      // Bug: a restored object has another uid.
      await ctx.effect("declare", () => broker.of(metadata).add(metadata.uid));
    },
  }),
  mended: defineController({
    for: Queue,
    async reconcile({ metadata }, ctx) {
      await ctx.effect("declare", () => broker.of(metadata).add(metadata.name));
    },
  }),
  steps: [create(Queue, { size: 1 })],
  outside: { snapshot: (t) => ({ queues: broker.of(t).size }) },
});

const Upload = defineResource({ ...API, kind: "Upload", spec: z.object({ file: z.string() }) });
const store = new OutsideSystem(() => new Set<string>());

export const secondAttempt: Exhibit = exhibit("second-attempt", {
  buggy: defineController({
    for: Upload,
    async reconcile({ metadata, spec: { file } }, ctx) {
      if (store.of(metadata).size > 0) return;
      // Bug: only a first failure is retried.
      await ctx
        .effect("upload", () => store.of(metadata).add(file))
        .catch((error: unknown) => {
          throw ctx.trigger.type === "retry" ? new TerminalError(messageOf(error)) : error;
        });
    },
  }),
  mended: defineController({
    for: Upload,
    async reconcile({ metadata, spec: { file } }, ctx) {
      if (store.of(metadata).size === 0) await ctx.effect("upload", () => store.of(metadata).add(file));
    },
  }),
  steps: [create(Upload, { file: "report" })],
  outside: { snapshot: (t) => ({ files: store.of(t).size }) },
});

const Trial = defineResource({
  ...API,
  kind: "Trial",
  spec: z.object({ hours: z.int() }),
  status: z.object({ endsAt: z.string().optional(), isOver: z.boolean().optional() }),
});
const HOUR = 3_600_000;

export const lostTimer: Exhibit = exhibit("lost-timer", {
  buggy: defineController({
    for: Trial,
    reconcile({ spec }, ctx) {
      const isNew = ctx.status.endsAt === undefined;
      ctx.status.endsAt ??= new Date(ctx.now() + spec.hours * HOUR).toISOString();
      ctx.status.isOver = ctx.now() >= Date.parse(ctx.status.endsAt);
      // Bug: the timer is set once, and dies with the process.
      return isNew ? requeueAfter(spec.hours * HOUR) : undefined;
    },
  }),
  mended: defineController({
    for: Trial,
    reconcile({ spec }, ctx) {
      ctx.status.endsAt ??= new Date(ctx.now() + spec.hours * HOUR).toISOString();
      const left = Date.parse(ctx.status.endsAt) - ctx.now();
      ctx.status.isOver = left <= 0;
      return left > 0 ? requeueAfter(left) : undefined;
    },
  }),
  steps: [create(Trial, { hours: 48 })],
  invariants: {
    "the trial ends": async ({ client, namespace }) =>
      (await client.get(Trial, { namespace, name: "a" }))?.status?.isOver === true,
  },
});
