import { randomBytes } from "node:crypto";
import {
  ConfigMap,
  defineController,
  defineOperator,
  Deployment,
  fingerprint,
  formatSelector,
  HorizontalPodAutoscaler as Autoscaler,
  isRolledOut,
  Job,
  PodDisruptionBudget,
  rolloutFailure,
  Secret,
  Service,
  TerminalError,
  waiting,
} from "@keelson/operator";
import manifest from "../package.json" with { type: "json" };
import * as children from "./children.ts";
import { CONFIG, HTTPRoute, IMAGE, ServiceMonitor } from "./children.ts";
import { Release, WebApp } from "./resource.ts";

const webapps = defineController({
  for: WebApp,
  owns: [Deployment, Service, Secret, Job, PodDisruptionBudget, Autoscaler, ServiceMonitor, HTTPRoute],
  reads: [ConfigMap, Secret],
  async reconcile(app, ctx) {
    const [{ name }, spec] = [app.metadata, app.spec];
    const stringData = { PASSWORD: randomBytes(24).toString("base64url") };
    const password = await ctx.ensure(Secret, { metadata: { name: `${name}-password` }, stringData });

    async function readConfig({ configMaps, secrets }: Release) {
      const sources = [
        ...configMaps.map((ref) => ({ kind: ConfigMap, ref })),
        ...secrets.map((ref) => ({ kind: Secret, ref })),
      ];
      const found = await Promise.all(sources.map(({ kind, ref }) => ctx.get(kind, ref)));
      const missing = sources.flatMap(({ kind, ref }, index) => (found[index] ? [] : `${kind.kind} ${ref}`));
      return missing.length > 0
        ? { missing: missing.join(", ") }
        : { value: fingerprint(password, ...found) };
    }

    // Status outlives a deleted Deployment, and the Deployment's annotation outlives a restore.
    const [live, job] = [await ctx.get(Deployment, name), await ctx.get(Job, `${name}-migrate`)];
    const noted = children.releaseOn(live);
    // Either may lag behind the other, so one that has reached the wanted image wins.
    const running =
      noted?.image === spec.image ? noted : Release.optional().parse(ctx.status.release ?? noted);
    const { missing } = await readConfig(spec);
    const jobImage = job?.metadata.annotations?.[IMAGE];
    const hasJustMigrated = isRolledOut(job) && jobImage === spec.image;
    const mustMigrate = spec.migrate && running?.image !== spec.image && !hasJustMigrated;
    const release = missing || mustMigrate ? running : Release.parse(spec);
    ctx.status.release = release;
    ctx.status.selector = formatSelector({ matchLabels: children.labelsOf(name) });
    ctx.status.replicas = live?.status?.replicas ?? 0;
    // The Job is about to go, so a crash must not forget that it succeeded.
    if (hasJustMigrated) await ctx.saveStatus();

    const monitors = (await ctx.has(ServiceMonitor)) ? children.monitors(app) : undefined;
    const routes = (await ctx.has(HTTPRoute)) ? children.routes(app) : undefined;
    ctx.status.skippedKinds = [];
    if (spec.metrics && !monitors) ctx.status.skippedKinds.push(ServiceMonitor.kind);
    if (spec.route && !routes) ctx.status.skippedKinds.push(HTTPRoute.kind);
    // While a reference is missing no new pod could start, so the pods are not rolled.
    const config =
      release && ((await readConfig(release)).value ?? live?.spec?.template.metadata?.annotations?.[CONFIG]);
    const jobs = mustMigrate ? [children.migration(app)] : [];
    // A migration whose pod runs is never interrupted.
    const leavesJob = missing || job?.status?.ready;

    // All at once, so that a child which is refused holds up no other.
    const [deployment, migrations] = await Promise.all([
      release && ctx.apply(Deployment, children.deployment(app, release, config)),
      leavesJob ? [] : ctx.applyAll(Job, jobs, { onImmutable: "recreate" }),
      // Left as it is, it must still be adopted after a restore.
      leavesJob && jobImage && ctx.ensure(Job, children.migration(app)),
      ctx.applyAll(Service, children.services(app)),
      ctx.apply(PodDisruptionBudget, children.budget(app)),
      ctx.applyAll(Autoscaler, children.autoscalers(app)),
      ctx.applyAll(ServiceMonitor, monitors ?? []),
      ctx.applyAll(HTTPRoute, routes ?? []),
    ]);

    if (missing) return waiting("ReferenceMissing", `Not found: ${missing}`);
    const [failed, stuck] = [rolloutFailure(migrations[0]), rolloutFailure(deployment)];
    if (failed)
      throw new TerminalError(`${failed}. Delete the Job to try again`, { reason: "MigrationFailed" });
    if (mustMigrate) return waiting("Migrating", `${spec.image} waits for Job ${name}-migrate`);
    if (stuck) throw new TerminalError(stuck, { reason: "RolloutStuck" });
    return isRolledOut(deployment) ? undefined : waiting("RollingOut", `Deployment ${name} is rolling out`);
  },
});

export const operator = defineOperator({
  name: "webapp-operator",
  version: manifest.version,
  controllers: [webapps],
});
