import { fixed } from "../function.ts";
import { type Family, lenient } from "./family.ts";

const base32Alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/** Where Go's strict decoder gives up, if it does. Line breaks are skipped. */
function illegalBase64At(text: string): number | undefined {
  const stop = text.search(/[^A-Za-z\d+/\r\n]|$/);
  const held = text.slice(0, stop).replaceAll(/[\r\n]/g, "").length % 4;
  if (stop === text.length) return held === 0 ? undefined : stop - held;
  if (text[stop] !== "=" || held < 2) return stop;
  const after = (index: number): number => index + 1 + text.slice(index + 1).search(/[^\r\n]|$/);
  let next = after(stop);
  if (held === 2) {
    if (next === text.length) return next;
    if (text[next] !== "=") return next - 1;
    next = after(next);
  }
  return next === text.length ? undefined : next;
}

/** Throws Go's message for bad input. */
export function decodeBase64(text: string): Buffer {
  const illegal = illegalBase64At(text);
  if (illegal !== undefined) throw new Error(`illegal base64 data at input byte ${illegal}`);
  return Buffer.from(text, "base64");
}

/** Cuts a stream of `from`-bit units into `to`-bit units. The last is filled with zeros. */
function regroup(units: Uint8Array, from: number, to: number): Buffer {
  const result = Buffer.alloc(Math.ceil((units.length * from) / to));
  let [pending, bits, length] = [0, 0, 0];
  for (const unit of units) {
    pending = (pending << from) | unit;
    for (bits += from; bits >= to; bits -= to) result[length++] = (pending >> (bits - to)) % 2 ** to;
    pending %= 2 ** bits;
  }
  if (bits > 0) result[length] = pending << (to - bits);
  return result;
}

function decodeBase32(input: string): string {
  const text = input.replaceAll(/[\r\n]/g, "");
  const stop = text.search(/[^A-Z2-7]|$/);
  const held = stop % 8;
  const illegal = (at: number): string => `illegal base32 data at input byte ${at}`;
  if (stop === text.length) {
    if (held > 0) return illegal(stop - held);
  } else {
    if (text[stop] !== "=" || held < 2 || text.length - stop > 8) return illegal(stop);
    if (text.length - stop < 8 - held) return illegal(text.length);
    const unpadded = text.slice(stop, stop + 8 - held).search(/[^=]/);
    if (unpadded >= 0) return illegal(stop + unpadded - 1);
    if (held === 3 || held === 6) return illegal(stop);
  }
  const units = Buffer.from(text.slice(0, stop)).map((code) =>
    base32Alphabet.indexOf(String.fromCharCode(code)),
  );
  return regroup(units, 5, 8).toString("latin1", 0, Math.floor((stop * 5) / 8));
}

export function encodingFunctions(): Family {
  return {
    b64enc: fixed(["string"], ([bytes]) => Buffer.from(bytes, "latin1").toString("base64")),
    b64dec: lenient(
      fixed(["string"], ([text]) => decodeBase64(text).toString("latin1")),
      (message) => message,
    ),
    b32enc: fixed(["string"], ([bytes]) => {
      const units = regroup(Buffer.from(bytes, "latin1"), 8, 5);
      const text = Buffer.from(units.map((unit) => base32Alphabet.charCodeAt(unit))).toString();
      return text.padEnd(Math.ceil(text.length / 8) * 8, "=");
    }),
    b32dec: fixed(["string"], ([text]) => decodeBase32(text)),
  };
}
