// What database-operator spends on new claims, and on a restart over them: ./run bench:databases [COUNT]
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "@keelson/client";
import { startControlPlane } from "@keelson/control-plane";
import { ConfigurationError, getCondition, Secret } from "@keelson/core";
import { startPostgres } from "../scripts/demo/postgres.ts";
import type { MeasuredProcess } from "./measured-process.ts";
import { deploy } from "./pod.ts";
import { times } from "./times.ts";

const namespace = "default";
const apiVersion = "database.keelson.dev/v1";
const PATIENCE = 600_000;

const count = Number(process.argv[2] ?? 200);
if (!Number.isInteger(count) || count < 1) throw new ConfigurationError("Give a count of 1 or more claims");

async function report(label: string, pod: MeasuredProcess): Promise<void> {
  await pod.whenIdle(2000);
  const [cpu, memory] = [await pod.cpuSeconds(), (await pod.peakMemory()) / 2 ** 20];
  console.log(`${label} ${count} claims: ${cpu.toFixed(2)} s of CPU, ${memory.toFixed(0)} MiB at most`);
}

const postgres = await startPostgres();
const plane = await startControlPlane({ controllerManager: false });
const client = await connect({ kubeconfig: plane.kubeconfigPath });
try {
  const start = await deploy(plane, "database-operator");
  const Class = await client.discover({ apiVersion, kind: "DatabaseClass" });
  const Claim = await client.discover({ apiVersion, kind: "DatabaseClaim" });
  const serverSecretRef = { namespace, name: "server" };
  await client.create(Secret, { metadata: serverSecretRef, stringData: { url: postgres.limitedUrl } });
  await client.create(Class, { metadata: { name: "main" }, spec: { serverSecretRef } });
  const spec = { classRef: { name: "main" } };
  await times(count, (index) => client.create(Claim, { metadata: { name: `c${index}`, namespace }, spec }));
  const whenReady = async (): Promise<void> => {
    for (const signal = AbortSignal.timeout(PATIENCE); ; await sleep(500, undefined, { signal })) {
      const { items } = await client.list(Claim, { namespace });
      if (items.every((claim) => getCondition(claim, "Ready")?.status === "True")) return;
    }
  };
  for (const label of ["Converge", "Restart over"]) {
    await using pod = start();
    await pod.until(whenReady());
    await report(label, pod);
  }
} finally {
  client.close();
  await Promise.all([plane.stop(), postgres.stop()]);
}
