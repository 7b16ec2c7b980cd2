import type { IncomingMessage } from "node:http";
import { parseJson, systemClock } from "@keelson/core";

const DEEPEST_NESTING = 256;
const BODY_TIME_LIMIT = 5000;
/** Of a body that is declared too large, only the start is awaited: it holds the uid. */
const START_SIZE = 1024;
const START_TIME_LIMIT = 250;

export type Body =
  | { type: "json"; value: unknown }
  | { type: "refused"; code: 400 | 408 | 413; message: string; start: string };

function isTooDeep(text: string): boolean {
  let depth = 0;
  let inString = false;
  for (let i = 0; i < text.length; i++) {
    const character = text[i];
    if (inString) {
      if (character === "\\") i++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === "}" || character === "]") depth--;
    else if ((character === "{" || character === "[") && ++depth > DEEPEST_NESTING) return true;
  }
  return false;
}

function parse(text: string): Body {
  const refuse = (message: string): Body => ({ type: "refused", code: 400, message, start: text });
  if (isTooDeep(text)) return refuse(`The request is nested more than ${DEEPEST_NESTING} levels deep`);
  try {
    return { type: "json", value: parseJson(text) };
  } catch {
    // The parser's own message quotes the body.
    return refuse("The request is not valid JSON");
  }
}

/** Reads a JSON body within the limits of size, depth and time. The rest of a refused body is discarded. */
export function readBody(request: IncomingMessage, mebibytes: number): Promise<Body> {
  const { promise, resolve } = Promise.withResolvers<Body>();
  const limit = mebibytes * 2 ** 20;
  const isDeclaredTooLarge = Number(request.headers["content-length"]) > limit;
  const chunks: Buffer[] = [];
  let size = 0;

  const finish = (body: Body): void => {
    timer.cancel();
    request.off("data", onData).off("end", onEnd).off("close", onSlow);
    chunks.length = 0;
    resolve(body);
  };
  const refuse = (code: 408 | 413, message: string): void =>
    finish({
      type: "refused",
      code,
      message,
      start: Buffer.concat(chunks, Math.min(size, START_SIZE)).toString(),
    });
  const onLarge = (): void => refuse(413, `The request is larger than ${mebibytes} MiB`);
  const onSlow = (): void => refuse(408, `The request did not arrive within ${BODY_TIME_LIMIT / 1000} s`);
  const onEnd = (): void => finish(parse(Buffer.concat(chunks).toString()));
  const onData = (chunk: Buffer): void => {
    chunks.push(chunk);
    size += chunk.length;
    if (size > (isDeclaredTooLarge ? START_SIZE : limit)) onLarge();
  };

  const timer = isDeclaredTooLarge
    ? systemClock.setTimer(START_TIME_LIMIT, onLarge)
    : systemClock.setTimer(BODY_TIME_LIMIT, onSlow);
  request.on("data", onData).on("end", onEnd).on("close", onSlow);
  return promise;
}
