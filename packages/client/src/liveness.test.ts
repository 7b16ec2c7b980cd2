import { expect, test } from "vitest";
import { silenceCheck } from "./liveness.ts";

function run(seconds: number, peer: { answers: boolean; busy?: boolean }) {
  const log: string[] = [];
  let bytes = 0;
  let second = 0;
  const check = silenceCheck({
    bytesRead: () => bytes,
    ping() {
      log.push(`ping at ${second}`);
      if (peer.answers) bytes++;
    },
    onSilent: () => log.push(`silent at ${second}`),
  });
  while (++second <= seconds) {
    if (peer.busy) bytes++;
    check();
  }
  return log;
}

test("a peer that says nothing is pinged, then given up", () => {
  expect(run(30, { answers: false })).toEqual(["ping at 2", "silent at 11"]);
});

test("a peer that answers pings is kept", () => {
  expect(run(15, { answers: true })).toEqual([2, 5, 8, 11, 14].map((at) => `ping at ${at}`));
});

test("a peer that keeps sending is not pinged", () => {
  expect(run(30, { answers: false, busy: true })).toEqual([]);
});
