import type { LogFields, Logger } from "@keelson/core";

const MOST_KEPT = 2000;

/** What happened in one run, a line each: steps, reconciles, writes, effects and faults. */
export class Timeline {
  readonly #lines: string[] = [];
  readonly #namespace: string;
  /** The hot-loop brake's message, once it has tripped. */
  hotLoop: string | undefined;

  constructor(namespace: string) {
    this.#namespace = namespace;
  }

  get lines(): readonly string[] {
    return this.#lines;
  }

  add(line: string): void {
    if (this.#lines.length === MOST_KEPT) this.#lines.splice(0, MOST_KEPT / 2, "...");
    const short = line.replaceAll(`${this.#namespace}/`, "");
    if (short !== this.#lines.at(-1)) this.#lines.push(short);
  }

  /** Takes the operator's reconciles and complaints, for as long as `isAlive`. */
  logger(isAlive: () => boolean): Logger {
    const complain = (message: string, { error }: LogFields = {}): void => {
      if (!isAlive()) return;
      if (message.startsWith("Slowed down")) this.hotLoop = message;
      this.add(`    ${message}${typeof error === "string" ? `: ${error}` : ""}`);
    };
    return {
      debug() {},
      info: (message, { controller, object, trigger } = {}) => {
        if (message !== "Reconciling" || !isAlive()) return;
        this.add(`  reconcile ${String(controller)} ${String(object)} (${String(trigger)})`);
      },
      warn: complain,
      error: complain,
    };
  }
}

/** At most `length` lines: the start, the surroundings of the first fault, and the end. */
export function abridge(lines: readonly string[], length: number): string[] {
  if (lines.length <= length) return [...lines];
  const fault = lines.findIndex((line) => line.startsWith("!"));
  const third = Math.floor(length / 3);
  const isKept = (line: string, index: number): boolean =>
    !line.startsWith(" ") ||
    index >= lines.length - (fault < 0 ? 2 : 1) * third ||
    (fault < 0 ? index < third : index > fault - third / 2 && index < fault + 1.5 * third);
  return lines
    .map((line, index) => (isKept(line, index) ? line : "  ..."))
    .filter((line, index, all) => line !== "  ..." || all[index - 1] !== line);
}
