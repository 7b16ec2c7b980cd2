import { parseYaml, render } from "@keelson/template";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { libraryFunctions } from "../../packages/template/src/functions/index.ts";
import { data, failingPipelines, pipelines } from "./functions-cases.ts";
import { type HelmCase, renderWithHelm } from "./helm.ts";

async function differencesFromHelm(cases: HelmCase[]) {
  const expected = await renderWithHelm(cases);
  const differences = [];
  for (const [index, one] of cases.entries()) {
    const ours = await render(one.source, one.data).catch((error: unknown) => ({ error: String(error) }));
    const result = expected[index];
    const helm = result && "output" in result ? result.output : result;
    if (ours !== helm) differences.push({ source: one.source, ours, helm });
  }
  return differences;
}

describe("beside Helm", () => {
  test("every function has a case", () => {
    const called = new Set(
      [...pipelines, ...failingPipelines].flatMap((pipeline) => pipeline.match(/(?<=^|\| )\w+/g) ?? []),
    );
    expect(Object.keys(libraryFunctions()).filter((name) => !called.has(name))).toEqual([]);
  });

  test("functions give the same values, of the same types", async () => {
    const cases = pipelines.map((pipeline) => {
      const defined = pipeline.startsWith("include") ? `{{ define "greeting" }}hi {{ . }}{{ end }}` : "";
      const shown = `{{ toString $v }} {{ kindOf $v | trimSuffix "64" }}`;
      return { source: `${defined}{{ $v := ${pipeline} }}${shown}`, data };
    });
    expect(await differencesFromHelm(cases)).toEqual([]);
  });

  test("functions refuse the same input", async () => {
    const cases = failingPipelines.map((pipeline) => ({ source: `{{ ${pipeline} }}`, data }));
    expect((await renderWithHelm(cases)).filter((result) => "output" in result)).toEqual([]);
    for (const { source } of cases) {
      await expect(render(source, data), source).rejects.toMatchObject({ name: "TemplateExecutionError" });
    }
  });

  test("toYaml and toJson write the same bytes for random values", async () => {
    const pieces = [
      ...Array.from("  \n\n\t'\"\\#:-?*[{,|0159._aZé😀\r\u00a0\u2028\u0001"),
      "yes",
      "~",
      "null",
      "1e3",
      "0x1F",
      "2024-01-02",
      "12:30",
      "---",
      "<<",
      "=",
      "word ".repeat(9),
      "x".repeat(70),
    ];
    const text = fc.oneof(
      fc.string({ unit: fc.constantFrom(...pieces), maxLength: 3 }),
      fc.string({ unit: fc.constantFrom(...pieces), maxLength: 12 }),
      fc.string({ unit: fc.constantFrom("word ".repeat(9), "é", " ", "\n", "'", "a"), maxLength: 9 }),
    );
    // Go's order of keys is not transitive where digits and letters mix, so maps hold two at most.
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        text,
        text,
        fc.integer(),
        fc.double({ noNaN: true, min: 1e-9, max: 1e9 }),
        fc.constantFrom(null, true),
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(text, tie("value"), { maxKeys: 2 }),
      ),
    }));
    const cases = (await fc.sample(value, { seed: 1, numRuns: 1500 })).map((v) => ({
      source: "{{ toYaml .v }}|{{ toJson .v }}",
      data: { v },
    }));
    expect((await differencesFromHelm(cases)).slice(0, 8)).toEqual([]);
  });

  test("parseYaml reads what Kubernetes' library reads", async () => {
    const scalars =
      "yes|on|y|N|Off|yEs|~|Null|010|08|0o17|0x1F|-0b11|1e3|1_000|+1|.5|1.|1e999|12:30|2024-01-02|'010'|!!str 1|!!float 1|!!int '2'|!!binary YQ==|=|_1|0x".split(
        "|",
      );
    const documents = [
      ...scalars.map((scalar) => `a: ${scalar}`),
      "1: a\nyes: b\n1.5: c\n0x10: d\n1e6: e",
      "a: 1\na: 2",
      "a: &x {b: 1, c: 1}\nd:\n  b: 2\n  <<: [*x, {c: 3, e: 3}]\n  e: 4",
      "\ufeff# note\r\na: |\r\n  x\r\n  y\r\nb: >-\r\n  x\r\n  y\r\n",
      "---\na: 1\n---\nb: 2",
      "%YAML 1.1\n---\na: [b: 1, 010]",
      '{"a":"\\u00e9","__proto__":{"b":null}}',
      "a: [1,\n2]\nb: {\nc: 1\n}",
      'a:\n  b: "x\ny"\n  c: [1,\n2]\n  d: |\n    e\n  f: 1\ng: 2',
    ];
    const results = await renderWithHelm(
      documents.map((text) => ({ source: "{{ fromYaml .text | toJson }}", data: { text } })),
    );
    for (const [index, result] of results.entries()) {
      const text = documents[index] ?? "";
      expect.soft(parseYaml(text), text).toEqual("output" in result ? JSON.parse(result.output) : result);
    }
  });
});

describe("parseYaml", () => {
  test("keeps int64, and reads blank text as null", () => {
    expect(parseYaml("[9007199254740993, 9007199254740991]")).toEqual([9007199254740993n, 9007199254740991]);
    expect(["", " \n", "# note\n", "---\n"].map((text) => parseYaml(text))).toEqual([null, null, null, null]);
  });

  test.each([
    "b: hunter2: x",
    "b: *hunter2",
    'b: "\\qhunter2"',
    "b: !!int hunter2",
    "b: &hunter2 [*hunter2]",
    "b: .inf",
    "~: hunter2",
  ])("names the line of %s without quoting it", (line) => {
    expect(() => parseYaml(`a: 1\n${line}`)).toThrow(/^Invalid YAML at line 2: (?!.*hunter2)/);
  });

  test("refuses runaway aliases and nesting", () => {
    const levels = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
    expect(() => parseYaml(["a0: &a0 x", ...levels].join("\n"))).toThrow("aliases expand too far");
    expect(() => parseYaml("[".repeat(300) + "]".repeat(300))).toThrow("nested deeper");
    expect(() => parseYaml("[".repeat(20_000) + "]".repeat(20_000))).toThrow("Invalid YAML");
  });
});

describe("limits", () => {
  const setup = `{{ $s := repeat 100000 "a" }}{{ $loop := dict }}{{ $_ := set $loop "a" $loop }}{{ $wide := list $s }}{{ range until 40 }}{{ $wide = list $wide $wide }}{{ end }}`;

  test.each([
    'repeat 9999999999 "a"',
    "until 9999999999",
    "untilStep 0 -9999999999 -1",
    "seq 9999999999",
    'indent 9999999999 "a"',
    'nindent 9999999999 "a"',
    'replace "a" $s $s',
    'regexReplaceAll "a" $s $s',
    'regexReplaceAllLiteral "" $s $s',
    'regexMatch (repeat 9999 "a{1000}") $s',
    "wrapWith 1 $s $s",
    "join $s (until 99999)",
    "toYaml $wide",
    "toJson $wide",
    "toPrettyJson $wide",
    "toToml $wide",
    "toString $wide",
    "deepCopy $wide",
    "toYaml $loop",
    "toJson $loop",
    "toToml $loop",
    "deepCopy $loop",
    "merge $loop $loop",
    'fromYaml (repeat 999999 "- a\\n")',
  ])("%s stops at a limit", async (pipeline) => {
    await expect(render(`${setup}{{ $_ = ${pipeline} }}`, {})).rejects.toMatchObject({
      kind: "limit exceeded",
    });
  });
});

test("keys and values come in a repeatable order", async () => {
  expect(await render("{{ keys . }} {{ values . }}", { b: 1, a: 2 })).toBe("[a b] [2 1]");
});

test.each(
  "now date env expandenv getHostByName uuidv4 randInt shuffle ago bcrypt htpasswd encryptAES genCA sha512sum".split(
    " ",
  ),
)("%s is refused by name, before anything runs", async (name) => {
  await expect(render(`{{ if false }}{{ ${name} }}{{ end }}`, {})).rejects.toThrow(name);
});

test("a missing map counts as empty, as in Go's default mode", async () => {
  expect(await render(`{{ hasKey .missing "a" }}`, {})).toBe("false");
});
