import { ConfigurationError, ConnectionError, isRecord } from "@keelson/core";
import type { Kind, KubeObject, ServerEvent, WatchOptions } from "@keelson/core";
import { metadataAccept, withKind } from "./bodies.ts";
import type { OpenBody } from "./exchange.ts";
import { lineSplitter } from "./lines.ts";
import { collectionTarget, query, selectorsOf } from "./paths.ts";
import { refusalFromStatus, type Subject } from "./refusal.ts";
import { parseAnswer, type Requester } from "./requester.ts";

/** How long after `timeoutSeconds` we stop waiting for the server to end a watch. */
const GRACE_SECONDS = 10;

interface Watched {
  kind: Kind;
  subject: Subject;
  host: string;
  options: WatchOptions;
}

function parseEvent(line: string, { kind, subject, host, options }: Watched): ServerEvent<KubeObject> {
  const event = parseAnswer(line, host, options.takeManagedFields);
  if (isRecord(event) && isRecord(event.object)) {
    const { type } = event;
    const object: KubeObject = event.object;
    if (type === "ERROR") throw refusalFromStatus(subject, object);
    const resourceVersion = object.metadata?.resourceVersion;
    if (type === "BOOKMARK" && resourceVersion) return { type, resourceVersion };
    if (type === "ADDED" || type === "MODIFIED" || type === "DELETED") {
      return { type, object: withKind(kind, object, options.metadataOnly) };
    }
  }
  throw new ConnectionError(`${host} sent a line that is not a watch event`);
}

/** Turns the stream's own errors into a ConnectionError or an orderly end. */
async function* chunksOf(body: OpenBody): AsyncGenerator<string> {
  let thrown: unknown;
  try {
    yield* body.chunks;
  } catch (error) {
    thrown = error;
  }
  const failure = body.failure(thrown);
  if (failure) throw failure;
}

export async function* watch(
  requester: Requester,
  kind: Kind,
  options: WatchOptions,
): AsyncGenerator<ServerEvent<KubeObject>> {
  const { signal, resourceVersion, metadataOnly } = options;
  const { clock, host } = requester.endpoint.deadline;
  const timeoutSeconds = options.timeoutSeconds ?? 300 + Math.floor(Math.random() * 301);
  if (!Number.isInteger(timeoutSeconds) || timeoutSeconds < 1) {
    throw new ConfigurationError(`timeoutSeconds must be a whole number from 1, but is ${timeoutSeconds}`);
  }
  const { path, subject } = collectionTarget("watch", kind, options.namespace);
  const parameters = { watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds };
  const call = {
    method: "GET",
    path: path + query({ ...parameters, ...selectorsOf(options) }),
    accept: metadataOnly ? metadataAccept("PartialObjectMetadata") : undefined,
    subject,
    signal,
    watch: true,
  };
  const response = await requester.send(call).catch((error: unknown) => {
    if (!signal?.aborted) throw error;
  });
  const body = response?.open;
  if (!body) return;

  let overdue = false;
  const cancel = (): void => body.cancel();
  const deadline = clock.setTimer((timeoutSeconds + GRACE_SECONDS) * 1000, () => {
    overdue = true;
    cancel();
  });
  signal?.addEventListener("abort", cancel);
  const watched = { kind, subject, host, options };
  const split = lineSplitter();
  try {
    if (signal?.aborted) return;
    for await (const chunk of chunksOf(body)) {
      for (const line of split(chunk)) {
        if (signal?.aborted) return;
        yield parseEvent(line, watched);
      }
    }
  } catch (error) {
    if (overdue) throw new ConnectionError(`${host} did not end a watch of ${subject.resource} on time`);
    if (!signal?.aborted) throw error;
  } finally {
    deadline.cancel();
    signal?.removeEventListener("abort", cancel);
    cancel();
  }
}
