import { randomUUID } from "node:crypto";
import { ConfigMap, defineController, defineResource, Secret } from "@keelson/operator";
import { z } from "zod";
import { API, create, type Exhibit, exhibit, OutsideSystem } from "./exhibit.ts";

const Machine = defineResource({
  ...API,
  kind: "Machine",
  spec: z.object({ size: z.string() }),
  status: z.object({ id: z.string().optional() }),
});
const cloud = new OutsideSystem(() => new Map<string, { id: string; size: string }>());

async function launch(
  account: { namespace?: string },
  size: string,
  name: string = randomUUID(),
): Promise<string> {
  const machine = cloud.of(account).get(name) ?? { id: randomUUID(), size };
  cloud.of(account).set(name, machine);
  return machine.id;
}

const doubleLaunch = exhibit("double-launch", {
  buggy: defineController({
    for: Machine,
    async reconcile({ metadata, spec }, ctx) {
      // Bug: until the id is stored, nothing remembers that the machine exists.
      ctx.status.id ??= await ctx.effect("launch", () => launch(metadata, spec.size));
    },
  }),
  mended: defineController({
    for: Machine,
    async reconcile({ metadata, spec }, ctx) {
      ctx.status.id ??= await ctx.effect("launch", () => launch(metadata, spec.size, metadata.name));
    },
  }),
  steps: [create(Machine, { size: "small" })],
  outside: { snapshot: (t) => ({ machines: cloud.of(t).size }) },
});

const Tenant = defineResource({ ...API, kind: "Tenant", spec: z.object({ plan: z.string() }) });

const halfSetUp = exhibit("half-set-up", {
  buggy: defineController({
    for: Tenant,
    owns: [ConfigMap],
    async reconcile({ spec }, ctx) {
      // Bug: the first child is taken as proof of the second.
      if (await ctx.get(ConfigMap, "profile")) return;
      await ctx.ensure(ConfigMap, { metadata: { name: "profile" }, data: { plan: spec.plan } });
      await ctx.ensure(ConfigMap, { metadata: { name: "limits" }, data: { seats: "5" } });
    },
  }),
  mended: defineController({
    for: Tenant,
    owns: [ConfigMap],
    async reconcile({ spec }, ctx) {
      await ctx.ensure(ConfigMap, { metadata: { name: "profile" }, data: { plan: spec.plan } });
      await ctx.ensure(ConfigMap, { metadata: { name: "limits" }, data: { seats: "5" } });
    },
  }),
  steps: [create(Tenant, { plan: "free" })],
});

const Login = defineResource({ ...API, kind: "Login", spec: z.object({ user: z.string() }) });

const splitPassword = exhibit("split-password", {
  buggy: defineController({
    for: Login,
    owns: [Secret],
    async reconcile(_login, ctx) {
      const stringData = { password: randomUUID() };
      await ctx.ensure(Secret, { metadata: { name: "server" }, stringData });
      // Bug: this reconcile's password, which is not the stored one if an earlier reconcile got half way.
      await ctx.ensure(Secret, { metadata: { name: "client" }, stringData });
    },
  }),
  mended: defineController({
    for: Login,
    owns: [Secret],
    async reconcile(_login, ctx) {
      const stringData = { password: randomUUID() };
      const { data } = await ctx.ensure(Secret, { metadata: { name: "server" }, stringData });
      await ctx.ensure(Secret, { metadata: { name: "client" }, data });
    },
  }),
  steps: [create(Login, { user: "app" })],
  invariants: {
    async "both sides have one password"({ client, namespace }) {
      const { items } = await client.list(Secret, { namespace });
      return items.length === 2 && items[0]?.data?.password === items[1]?.data?.password;
    },
  },
});

const Gateway = defineResource({
  ...API,
  kind: "Gateway",
  spec: z.object({ backend: z.string() }),
  status: z.object({ loaded: z.string().optional() }),
});
const proxies = new OutsideSystem(() => ({ backend: "" }));

async function reload(account: { namespace?: string }, backend: string): Promise<void> {
  proxies.of(account).backend = backend;
}

const doneTooEarly = exhibit("done-too-early", {
  buggy: defineController({
    for: Gateway,
    async reconcile({ metadata, spec }, ctx) {
      if (ctx.status.loaded === spec.backend) return;
      // Bug: the work is recorded before it is done.
      ctx.status.loaded = spec.backend;
      await ctx.saveStatus();
      await ctx.effect("reload", () => reload(metadata, spec.backend));
    },
  }),
  mended: defineController({
    for: Gateway,
    async reconcile({ metadata, spec }, ctx) {
      if (ctx.status.loaded === spec.backend) return;
      await ctx.effect("reload", () => reload(metadata, spec.backend));
      ctx.status.loaded = spec.backend;
    },
  }),
  steps: [create(Gateway, { backend: "blue" })],
  outside: { snapshot: (t) => proxies.of(t) },
});

/** A reconcile is cut short between two writes. */
export const crashes: readonly Exhibit[] = [doubleLaunch, halfSetUp, splitPassword, doneTooEarly];
