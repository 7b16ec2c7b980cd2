import type { LogFields, ReconcileLogger } from "@keelson/core";
import { truncate } from "./failure.ts";
import type { Pass } from "./pass.ts";

const PROGRESS_INTERVAL = 60_000;
const LONGEST_MESSAGE = 8192;
const MOST_REMEMBERED = 100;

/** A logger that names the object, and scrubs what it is given. */
export function createPassLogger(pass: Pass): ReconcileLogger {
  const { host, name } = pass.controller;
  const write =
    (level: "debug" | "info" | "warn" | "error") =>
    (message: string, fields?: LogFields): void => {
      const safe = pass.redactor.scrubValue(fields) as LogFields | undefined;
      const text = truncate(pass.redactor.scrub(message), LONGEST_MESSAGE);
      host.logger[level](text, { controller: name, object: pass.state.key, ...safe });
    };
  const info = write("info");
  return {
    debug: write("debug"),
    info,
    warn: write("warn"),
    error: write("error"),
    once(message, fields) {
      const { once } = pass.state.logMemory(pass.object.metadata.generation);
      if (once.has(message)) return;
      if (once.size < MOST_REMEMBERED) once.add(message);
      info(message, fields);
    },
    progress(message, fields) {
      const memory = pass.state.logMemory(pass.object.metadata.generation);
      const now = host.clock.monotonic();
      if (memory.progress?.message === message && now - memory.progress.at < PROGRESS_INTERVAL) return;
      memory.progress = { message, at: now };
      info(message, fields);
    },
  };
}
