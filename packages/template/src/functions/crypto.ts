import { createDecipheriv, createHash, createHmac, scrypt } from "node:crypto";
import { fixed, type TemplateFunction } from "../function.ts";
import { decodeBase64 } from "./encodings.ts";
import type { Family } from "./family.ts";

// The tables of the Master Password algorithm, version 3.
const passwordShapes: ReadonlyMap<string, string> = new Map([
  ["maximum", "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno"],
  [
    "long",
    [
      "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno",
      "CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno",
      "CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno",
      "CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno",
    ].join(" "),
  ],
  ["medium", "CvcnoCvc CvcCvcno"],
  ["short", "Cvcn"],
  ["basic", "aaanaaan aannaaan aaannaaa"],
  ["pin", "nnnn"],
]);
const passwordCharacters: Readonly<Record<string, string>> = {
  C: "BCDFGHJKLMNPQRSTVWXYZ",
  v: "aeiou",
  c: "bcdfghjklmnpqrstvwxyz",
  a: "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
  n: "0123456789",
  o: "@&%?,=[]_:-+*$#!'^~;()/.",
  x: "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
};
const scryptBytes = 32 * 1024 * 1024;

function uint32(value: bigint | number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(Number(BigInt.asUintN(32, BigInt(value))));
  return bytes;
}

function scoped(name: string): Buffer {
  return Buffer.concat([
    Buffer.from("com.lyndir.masterpassword"),
    uint32(name.length),
    Buffer.from(name, "latin1"),
  ]);
}

function digest(algorithm: string): TemplateFunction {
  return fixed(["string"], ([bytes]) => createHash(algorithm).update(bytes, "latin1").digest("hex"));
}

export function cryptoFunctions(): Family {
  return {
    sha1sum: digest("sha1"),
    sha256sum: digest("sha256"),
    adler32sum: fixed(["string"], ([bytes]) => {
      let [low, high] = [1, 0];
      for (const byte of Buffer.from(bytes, "latin1")) {
        low = (low + byte) % 65521;
        high = (high + low) % 65521;
      }
      return String(high * 65536 + low);
    }),
    decryptAES: fixed(["string", "string"], ([password, encoded]) => {
      if (encoded === "") return "";
      const key = Buffer.alloc(32);
      key.write(password, "latin1");
      const data = decodeBase64(encoded);
      const cipher = createDecipheriv("aes-256-cbc", key, data.subarray(0, 16));
      return Buffer.concat([cipher.update(data.subarray(16)), cipher.final()]).toString("latin1");
    }),
    derivePassword: fixed(
      ["int", "string", "string", "string", "string"],
      async ([counter, type, password, user, site], budget) => {
        const shapes = passwordShapes.get(type)?.split(" ");
        if (!shapes) return `cannot find password template ${type}`;
        // scrypt's memory is freed at once, so it is charged as work.
        budget.step(scryptBytes / 256);
        const key = await new Promise<Buffer>((resolve, reject) => {
          const cost = { N: 32768, r: 8, p: 2, maxmem: 2 * scryptBytes };
          scrypt(Buffer.from(password, "latin1"), scoped(user), 64, cost, (error, derived) =>
            error ? reject(error) : resolve(derived),
          );
        });
        const seed = createHmac("sha256", key).update(scoped(site)).update(uint32(counter)).digest();
        return (shapes[seed.readUInt8(0) % shapes.length] ?? "").replaceAll(/./g, (kind, index: number) => {
          const choices = passwordCharacters[kind] ?? "";
          return choices.charAt(seed.readUInt8(index + 1) % choices.length);
        });
      },
    ),
  };
}
