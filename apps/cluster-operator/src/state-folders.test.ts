import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { StateFolders } from "./state-folders.ts";

test("a state folder that cannot be written is refused at once, with what to do", () => {
  expect(() => new StateFolders(join(import.meta.filename, "state"))).toThrow(/Cannot write to .*--fs-group/);
});

test("an orphan's folder takes no place, and waits for a Cluster that remembers it", () => {
  const root = mkdtempSync(join(tmpdir(), "keelson-folders-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const folders = new StateFolders(root);
  const owner = { namespace: "default", name: "dev", managedFrom: "here" };
  const [old, anew] = [randomUUID(), randomUUID()];
  folders.claim({ ...owner, uid: old }, 1);
  folders.markOrphaned(old, owner);

  expect(folders.claim({ ...owner, uid: anew }, 1)).toBe(anew);
  const restored = { ...owner, uid: randomUUID(), remembered: old };
  expect(folders.claim(restored, 1)).toBeUndefined();
  expect(folders.claim(restored, 2)).toBe(old);
  expect(folders.ownerOf(old)).toEqual(owner);
});
