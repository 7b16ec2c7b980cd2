import { ConnectionError, isRecord } from "@keelson/core";
import type { BodyReader } from "./exchange.ts";

/** Up to here an answer is parsed in one go, which holds its bytes twice and its text twice. */
const LARGEST_WHOLE = 2 ** 19;
const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');
const PLACEHOLDER = Buffer.from("0");
const BEFORE_RUN = Buffer.from('{"items":[');
const AFTER_RUN = Buffer.from("]}");

/** The answer to a list. A large one is parsed as it arrives, so that its text is never held whole. */
export class ListBody implements BodyReader {
  bytes = 0;
  readonly #parse: (text: string) => unknown;
  readonly #largestWhole: number;
  readonly #admits: (item: unknown) => boolean;
  /** The answer, with a placeholder for each run: the items that end in one chunk, which are parsed together. */
  #frame: Buffer[] = [];
  readonly #items: unknown[] = [];
  #runs = 0;
  /** The start of the run that is being read. */
  #run: Buffer[] | undefined;
  #isSplitting = false;
  #depth = 0;
  #isInArray = false;
  #isInString = false;
  #isEscaped = false;
  #failure: { error: unknown } | undefined;

  /** Past `largestWhole`, an item that `admits` refuses becomes `undefined`. */
  constructor(
    parse: (text: string) => unknown,
    largestWhole: number = LARGEST_WHOLE,
    admits: (item: unknown) => boolean = () => true,
  ) {
    this.#admits = admits;
    this.#parse = parse;
    this.#largestWhole = largestWhole;
  }

  push(chunk: Buffer): void {
    this.bytes += chunk.length;
    if (this.#failure) return;
    try {
      if (this.#isSplitting) return this.#split(chunk);
      this.#frame.push(chunk);
      this.#isSplitting = this.bytes > this.#largestWhole;
      if (this.#isSplitting) for (const held of this.#frame.splice(0)) this.#split(held);
    } catch (error) {
      this.#failure = { error };
    }
  }

  /** Once the whole answer has been pushed. */
  finish(): unknown {
    if (this.#failure) throw this.#failure.error;
    if (this.bytes === 0) return undefined;
    const answer = this.#parse(Buffer.concat(this.#frame.splice(0)).toString());
    if (this.#items.length === 0) return answer;
    if (!isRecord(answer) || !Array.isArray(answer.items) || answer.items.length !== this.#runs)
      throw new ConnectionError("The answer to a list has objects outside its items");
    return { ...answer, items: this.#items.splice(0) };
  }

  /** No byte of a longer UTF-8 character looks like punctuation. */
  #split(chunk: Buffer): void {
    let from = 0;
    /** Where the last whole item ends, and where one begins after it. */
    let [end, next] = [0, 0];
    let at = this.#isInString ? this.#endOfString(chunk, this.#isEscaped ? 1 : 0) + 1 : 0;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === QUOTE) at = this.#endOfString(chunk, at + 1);
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        if (++this.#depth === 2) this.#isInArray = byte === OPEN_ARRAY;
        if (this.#depth !== 3 || !this.#isInArray) continue;
        next = at;
        if (!this.#run) from = this.#beginRun(chunk, from, at);
      } else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && --this.#depth <= 2 && this.#run) {
        if (this.#depth === 2) end = at + 1;
        else [from, end] = [this.#endRun(chunk, from, end), 0];
      }
    }
    if (end > 0) {
      from = this.#endRun(chunk, from, end);
      if (next >= end) from = this.#beginRun(chunk, from, next);
    }
    if (this.#run) this.#run.push(chunk.subarray(from));
    else this.#frame.push(Buffer.from(chunk.subarray(from)));
  }

  /** Where the closing quote is, or past the chunk. */
  #endOfString(chunk: Buffer, from: number): number {
    let at = from;
    while (at < chunk.length && chunk[at] !== QUOTE) at += chunk[at] === BACKSLASH ? 2 : 1;
    this.#isInString = at >= chunk.length;
    this.#isEscaped = at > chunk.length;
    return at;
  }

  #beginRun(chunk: Buffer, from: number, to: number): number {
    // A copy, since a view would hold on to the whole chunk.
    this.#frame.push(Buffer.from(chunk.subarray(from, to)), PLACEHOLDER);
    this.#runs++;
    this.#run = [BEFORE_RUN];
    return to;
  }

  #endRun(chunk: Buffer, from: number, to: number): number {
    const text = Buffer.concat([...(this.#run ?? []), chunk.subarray(from, to), AFTER_RUN]).toString();
    for (const item of (this.#parse(text) as { items: unknown[] }).items)
      this.#items.push(this.#admits(item) ? item : undefined);
    this.#run = undefined;
    return to;
  }
}
