import { hash } from "node:crypto";
import type { Effect } from "@keelson/core";
import type { Pass } from "./pass.ts";

export async function runEffect<T>(
  pass: Pass,
  name: string,
  call: (effect: Effect) => T | Promise<T>,
): Promise<T> {
  pass.checkWrite();
  // Outside systems store this key, so its derivation must never change.
  const identity = JSON.stringify([pass.controller.fieldManager, pass.object.metadata.uid, name]);
  const effect = { idempotencyKey: hash("sha256", identity).slice(0, 32), signal: pass.attempt.signal };
  const { aroundEffect } = pass.controller.host;
  return aroundEffect ? aroundEffect(name, async () => call(effect)) : call(effect);
}
