import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { serverName } from "./address.ts";
import type { Program } from "./supervisor.ts";
import type { ControlPlane } from "./types.ts";

const deadlineSeconds = 120;
const requestTimeoutMs = 5000;
const pollMs = 25;

interface Expectation {
  path: string;
  /** Sent as a POST. */
  body?: object;
  until(status: number | undefined, body: string): boolean;
}

interface Wait extends Pick<ControlPlane, "server" | "credentials"> {
  /** The program waited for, then those it needs. The wait fails as soon as one of them ends. */
  programs: [Program, ...Program[]];
  signal: AbortSignal;
}

const exists = (path: string): Expectation => ({ path, until: (status) => status === 200 });

export function apiServerReady(wait: Wait): Promise<void> {
  // The system namespaces are made in the background, and /readyz does not wait for them.
  return meet(wait, [
    exists("/api/v1/namespaces/default"),
    exists("/api/v1/namespaces/kube-system"),
    exists("/readyz"),
  ]);
}

/** Its health endpoint answers before its caches fill, so this watches it collect an orphan instead. */
export function controllerManagerReady(wait: Wait): Promise<void> {
  const configMaps = "/api/v1/namespaces/kube-system/configmaps";
  const uid = randomUUID();
  const name = `keelson-probe-${uid}`;
  const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: `${name}-owner`, uid }];
  return meet(wait, [
    {
      path: configMaps,
      body: { metadata: { name, ownerReferences } },
      until: (status) => status === 201 || status === 409,
    },
    { path: `${configMaps}/${name}`, until: (status) => status === 404 },
    exists("/api/v1/namespaces/default/serviceaccounts/default"),
    // Reading pods reaches "admin" last, by way of "view" and "edit".
    {
      path: "/apis/rbac.authorization.k8s.io/v1/clusterroles/admin",
      until: (_, body) => body.includes('"pods/log"'),
    },
  ]);
}

async function meet(
  { server, credentials, programs, signal }: Wait,
  expectations: Expectation[],
): Promise<void> {
  const { ca, cert, key } = credentials;
  const agent = new Agent({ ca, cert, key, servername: serverName, keepAlive: true });

  async function isMet(expectation: Expectation): Promise<boolean> {
    const { path, body } = expectation;
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(server + path, {
        agent,
        method: body ? "POST" : "GET",
        headers: { "content-type": "application/json" },
        signal: AbortSignal.any([signal, AbortSignal.timeout(requestTimeoutMs)]),
      })
        .on("response", resolve)
        .on("error", reject)
        .end(JSON.stringify(body));
    });
    return expectation.until(response.statusCode, await text(response));
  }

  try {
    for (const expectation of expectations) await poll(() => isMet(expectation), { programs, signal });
  } finally {
    agent.destroy();
  }
}

/** An API server that finds etcd's port closed backs off for a whole second. */
export function etcdListening(port: number, wait: Pick<Wait, "programs" | "signal">): Promise<void> {
  return poll(async () => {
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect");
    socket.destroy();
    return true;
  }, wait);
}

async function poll(
  check: () => Promise<boolean>,
  { programs, signal }: Pick<Wait, "programs" | "signal">,
): Promise<void> {
  const deadline = performance.now() + deadlineSeconds * 1000;
  while (!(await check().catch(() => false))) {
    signal.throwIfAborted();
    // What a program needs is blamed before the program itself.
    const ended = programs.findLast((program) => !program.isRunning());
    if (ended) throw ended.failure("exited");
    if (performance.now() > deadline) throw programs[0].failure(`was not ready after ${deadlineSeconds} s`);
    await sleep(pollMs);
  }
}
