import {
  formatQuantity,
  InvalidQuantityError,
  LimitRange,
  milliQuantityOf,
  milliUnits,
  parseQuantity,
  PodTemplate,
} from "@keelson/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { useCluster } from "../support/cluster.ts";

const cluster = useCluster();

/** The size limit of an `emptyDir` is a quantity that the server does not round. */
async function spell(texts: string[]) {
  const volumes = texts.map((sizeLimit, index) => ({ name: `v${index}`, emptyDir: { sizeLimit } }));
  const template = { spec: { containers: [{ name: "c", image: "i" }], volumes } };
  const metadata = { name: "a", namespace: "default" };
  const stored = await cluster.admin.create(PodTemplate, { metadata, template }, { dryRun: true });
  return stored.template?.spec?.volumes?.map(({ emptyDir }) => emptyDir?.sizeLimit);
}

const suffix = fc.oneof(
  fc.constantFrom("", "n", "u", "m", "k", "M", "G", "T", "P", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"),
  fc.stringMatching(/^[eE][+-]?[12]?\d$/),
);
const whole = fc.oneof(
  fc.nat(9),
  fc.nat(),
  fc.nat(40).map((n) => 2 ** n),
  fc.nat(12).map((n) => 10 ** n),
);
// The server repeats text that looks canonical to it, such as `1.500`. Trailing zeros rule that out.
const spellings = fc
  .tuple(whole, fc.stringMatching(/^\d{0,12}$/), suffix)
  .map(([units, fraction, end]) => `${units}.${fraction}${"0".repeat(20)}${end}`)
  // From 1000E on, the server has no suffix left and drops the magnitude.
  .filter((text) => /[eE][+-]?\d/.test(text) || parseQuantity(text).nanos < 10n ** 30n);
const canonical = (text: string) => formatQuantity(parseQuantity(text));

test("everyday spellings", async () => {
  const texts = [
    "1.5Gi",
    "1e3",
    "100m",
    "0.5",
    ".5",
    "1000m",
    "1024Mi",
    "0.5Ki",
    "0.0001Ki",
    "1e-10",
    "1.1Ki",
    "8Ei",
    "0Gi",
    "12e6",
    "1e4",
    "1073741824",
    "2000k",
  ];
  expect(texts.map(canonical)).toEqual(await spell(texts));
});

test("random spellings become what the server makes of them, and then stay", async () => {
  const texts = await fc.sample(spellings, { seed: 1, numRuns: 4000 });
  const ours = texts.map(canonical);
  expect(ours).toEqual(await spell(texts));
  expect(await spell(ours)).toEqual(ours);
});

test("thousandths round as the server rounds resources", async () => {
  const texts = await fc.sample(spellings, { seed: 2, numRuns: 2000 });
  const limits = Object.fromEntries(texts.map((text, index) => [`example.com/r${index}`, text]));
  const stored = await cluster.admin.create(
    LimitRange,
    { metadata: { name: "a", namespace: "default" }, spec: { limits: [{ type: "Pod", max: limits }] } },
    { dryRun: true },
  );
  const max = stored.spec?.limits[0]?.max ?? {};
  const rounded = texts
    .map(parseQuantity)
    .map((value) => formatQuantity(milliQuantityOf(milliUnits(value), value.format)));
  expect(rounded).toEqual(texts.map((_, index) => max[`example.com/r${index}`]));
});

test.each(["", "1K", "1mi", "1 Gi", "1GB", "1e", "1e1.5", "1.2.3", "0x10", "1,5"])(
  "both refuse %j",
  async (text) => {
    expect(() => parseQuantity(text)).toThrow(InvalidQuantityError);
    await expect(spell([text])).rejects.toMatchObject({ code: 400 });
  },
);
