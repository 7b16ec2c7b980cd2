import { lstat, lutimes, readlink, rm, symlink } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "./errors.ts";
import { isAlive } from "./process-record.ts";

const heartbeatMs = 2000;
const abandonedAfterMs = 60_000;

async function isAbandoned(path: string): Promise<boolean> {
  try {
    const holder = Number(await readlink(path));
    // The age covers a process id that has been reused.
    return !isAlive(holder) || Date.now() - (await lstat(path)).mtimeMs > abandonedAfterMs;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return false;
    throw error;
  }
}

/**
 * Takes a lock shared between processes: a symbolic link naming its holder.
 *
 * Caveat: two waiters that find a dead holder at the same instant can both get it, so it spares
 * repeated work but must not be all that keeps data whole.
 */
export async function acquireLock(
  path: string,
  { signal, onWait }: { signal?: AbortSignal; onWait?: () => void },
): Promise<() => Promise<void>> {
  for (let attempt = 0; ; attempt++) {
    signal?.throwIfAborted();
    try {
      await symlink(String(process.pid), path);
      break;
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    }
    if (attempt === 0) onWait?.();
    if (await isAbandoned(path)) await rm(path, { force: true });
    else await sleep(100);
  }
  const heartbeat = setInterval(
    () => void lutimes(path, new Date(), new Date()).catch(() => {}),
    heartbeatMs,
  );
  return async () => {
    clearInterval(heartbeat);
    await rm(path, { force: true });
  };
}
