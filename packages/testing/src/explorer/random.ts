import { hash } from "node:crypto";

/** A number from 0 up to 1 that depends only on its arguments, so that concurrent runs cannot disturb each other. */
export function draw(seed: number, ...subject: readonly (string | number)[]): number {
  return hash("sha1", JSON.stringify([seed, ...subject]), "buffer").readUInt32BE() / 2 ** 32;
}
