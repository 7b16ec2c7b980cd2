import { render, TemplateError } from "@keelson/template";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { renderWithHelm } from "./helm.ts";

const data = {
  n: 3,
  f: 2.5,
  s: "héllo",
  none: null,
  list: [1, "two", null, [3.5], { k: "v" }],
  map: { b: 2, a: { deep: true }, é: "", Z: [] },
};

// Helm reads a missing key as nil, where Go by default has a missing value. Parentheses turn the
// one into the other, so cases that depend on it say `(.no)`.
async function renderHere(source: string) {
  try {
    // Helm blanks this text; the unit tests check that it is printed.
    return (await render(source, data)).replaceAll("<no value>", "");
  } catch (error) {
    if (error instanceof TemplateError && error.kind !== "unknown function") return "(fails)";
    throw error;
  }
}

/** Gives how many of the sources failed in both. */
async function expectSameAsHelm(sources: string[]) {
  const results = await renderWithHelm(sources.map((source) => ({ source, data })));
  const expected = results.map((result) => ("output" in result ? result.output : "(fails)"));
  const actual = await Promise.all(sources.map(renderHere));
  const rows = sources.map((source, at) => ({ source, helm: expected[at], here: actual[at] }));
  expect(rows.filter((row) => row.helm !== row.here).slice(0, 20)).toEqual([]);
  return expected.filter((output) => output === "(fails)").length;
}

const lines = (text: string) => text.trim().split("\n");

it("renders each construct as Helm does", async () => {
  const sources = lines(String.raw`
a {{- 1 -}} b {{-3}} {{- /* c */ -}} d {{/* }} */}} {{1  -}}  e
{{0x1F}} {{0o17}} {{017}} {{0b11}} {{1_000}} {{0x_f}} {{+5}} {{-0}} {{-0x1E}} {{-9223372036854775808}}
{{1e3}} {{1.}} {{.5}} {{1e6}} {{123456.0}} {{1e-5}} {{0x1.8p1}} {{-0.0}} {{1_0.5}} {{09.5}} {{5e-324}}
{{1i}} {{1.5-2e3i}} {{if 0i}}y{{else}}n{{end}} {{eq 1i 1i}}
{{'a'}} {{'\n'}} {{'é'}} {{'\xff'}} {{'\''}} {{'\U0001F600'}} {{"\a\101\u00e9\"\xc3\xa9}}"}}
{{repeat 2.0 "a"}} {{repeat '\x02' "b"}}
{{$x := 1}}{{if true}}{{$x = 2}}{{$x := 3}}{{$x}}{{end}}{{$x}} {{($y := 4)}} {{$y}}
{{with .no}}a{{else with .map.a}}{{.deep}}{{else}}c{{end}}{{if $v := 0}}a{{else if .n}}{{$v}}{{end}}
{{range $i, $v := .list}}{{if eq $i 1}}{{continue}}{{end}}{{$i}}={{$v}};{{if eq $i 3}}{{break}}{{end}}{{end}}
{{$i := 0}}{{$v := 0}}{{range $i, $v = .map}}{{.}}{{end}}{{$i}}{{range $v = 3}}{{end}}{{$v}}
{{range .n}}{{.}}{{end}}{{range -1}}a{{else}}b{{end}}{{range .no}}a{{else}}c{{end}}{{range .none}}{{else}}d{{end}}
{{range 2}}a{{range 0}}{{else}}{{break}}{{end}}b{{range 0}}{{else}}{{continue}}{{end}}c{{end}}
{{define "a"}} {{end}}{{define "a"}}[{{.}}{{$}}]{{end}}{{template "a" 1}}{{template "a"}}{{block "b" .n}}{{.}}{{end}}{{include "b" 2 | len}}
{{and 0 (fail "x")}} {{or 1 (fail "x")}} {{1 | and 2}} {{or .no nil ""}} {{not .none}} {{.n |}}
{{eq .no nil}} {{eq .no 1}} {{eq .map nil}} {{eq 1 2 1}} {{lt "z" "é"}} {{ge 1.5 .f}} {{ne "a" .none}}
{{index .list 4 "k"}} {{index .map "no"}} {{index .s 1}} {{slice .list 1 2 3}} {{(.none).x}} {{(index .list 4).k}}
{{print 1 2 "a" 3 nil .no}} {{println 1 "a"}} {{.map.é}} {{hasKey (.no) "a"}}
{{html "<a&'\">\x00" 1}} {{js "<é\\'\"=&\n\u2028\x7f"}} {{urlquery "a b/é~_.-*"}}
`);
  expect(await expectSameAsHelm([...sources, "{{`a\r\n\\n`}}{{ print\r\n1\t}}\r\n"])).toBe(0);
});

it("refuses what Helm refuses", async () => {
  const sources = String.raw`{{}} ¦ {{nil}} ¦ {{1 2}} ¦ {{1|2}} ¦ {{08}} ¦ {{1__0}} ¦ {{1e999}} ¦ {{0x1.8}}
{{9223372036854775808}} ¦ {{'ab'}} ¦ {{"\'"}} ¦ {{"\400"}} ¦ {{"\ud800"}} ¦ {{"a".b}} ¦ {{..a}} ¦ {{(1}} ¦ {{1)}}
{{ /* c */}} ¦ {{/* c */ }} ¦ {{$x := 1}}{{$x=2}} ¦ {{$x = 1}} ¦ {{$a, $b := 1}} ¦ {{else}} ¦ {{print"a"}}
{{range 1}}{{else}}{{break}}{{end}} ¦ {{if 0}}{{else with 1}}{{end}} ¦ {{if 1}}{{define "a"}}{{end}}{{end}}
{{define "a"}}1{{end}}{{define "a"}}2{{end}} ¦ {{template "no"}} ¦ {{range $a, $b := 2}}{{end}} ¦ {{range .s}}{{end}}
{{.none.x}} ¦ {{.s.x}} ¦ {{.n 1}} ¦ {{len .no}} ¦ {{index .no 1}} ¦ {{index .list 5}} ¦ {{index .map 1}} ¦ {{call .n}}
{{slice .s 2 1}} ¦ {{eq 1 1.0}} ¦ {{eq .map .map}} ¦ {{lt .no 1}} ¦ {{and}} ¦ {{upper .no}} ¦ {{upper 1}} ¦ {{repeat .f "a"}}`.split(
    / ¦ |\n/,
  );
  expect(await expectSameAsHelm(sources)).toBe(sources.length);
});

const pick = (words: string) => fc.constantFrom(...words.split(" "));
const printable = fc.oneof(
  pick(String.raw`0 1 -7 65 233 128512 55296 -9223372036854775808 true nil .no .f .s "" "a\"\n\xff😀\u200b"`),
  pick(
    '0.0 -0.0 0.5 1.5 0.125 999999.5 1e21 1e-7 5e-324 1-2i (float64"NaN") (float64"-Inf") (float64"Inf")',
  ).map((word) => word.replace('4"', '4 "')),
  fc.constantFrom('(list 1 "a" nil 2.5)', '(dict "b" (list true) "a" 10)'),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value.toExponential()),
  fc.integer().map((value) => (value / 1000).toFixed(3)),
);

async function printfCases(format: fc.Arbitrary<string>, args: fc.Arbitrary<string[]>, numRuns: number) {
  return (await fc.sample(fc.tuple(format, args), { seed: 2, numRuns })).map(
    ([text, values]) => `{{printf "${text}" ${values.join(" ")} | b64enc}}`,
  );
}

it("formats random directives as Helm does", async () => {
  const directive = fc
    .tuple(
      fc.subarray(["+", "-", "#", " ", "0"]),
      fc.constantFrom("", "", "1", "7", "24"),
      fc.constantFrom("", "", "", ".", ".0", ".1", ".3", ".20"),
      pick("v v v d s q x X t b c o O U e E f F g G T w z é"),
    )
    .map(([flags, ...rest]) => `%${flags.join("")}${rest.join("")}`);
  expect(await expectSameAsHelm(await printfCases(directive, fc.tuple(printable), 3000))).toBe(0);
});

it("reports malformed formats as Helm does", async () => {
  const format = fc
    .array(pick("% % % % d v s . * 2 - [1] [2] [0] [9] [ ] é 99999999"), { maxLength: 7 })
    .map((parts) => parts.join(""));
  const args = fc.array(pick('3 -4 "a" nil 1.5'), { maxLength: 3 });
  expect(await expectSameAsHelm(await printfCases(format, args, 1000))).toBe(0);
});

it("renders random templates as Helm does", async () => {
  const { template } = fc.letrec<{ value: string; node: string; template: string }>((tie) => {
    const value = tie("value");
    const body = tie("template");
    const fill = (shape: string, ...parts: fc.Arbitrary<string>[]) =>
      fc.tuple(...parts).map((filled) => shape.replace(/#(\d)/g, (_, at) => filled[Number(at)] ?? ""));
    const collection = pick("$.list $.map $.map.Z $.no $.none $.n 0");
    return {
      value: fc.oneof(
        { maxDepth: 2, depthIdentifier: "value" },
        pick('. $x $.n $.f $.s $.no ($.no).deeper $.none $.list $.map $.map.a.deep 0 1e6 "" "é" false'),
        fill("(#0 #1 #2)", pick("and or print println list"), value, value),
        fill("(#1 | #0)", pick("not print html js urlquery"), value),
        fill("(#0 (print #1) (print #2))", pick("eq ne lt le gt ge"), value, value),
        fill("(len (print #0))", value),
      ),
      node: fc.oneof(
        { maxDepth: 3, depthIdentifier: "node" },
        fc.oneof(
          fc.constantFrom(" a ", "\n", " }} ", "{{- /* c */}}"),
          fill("{{#0#1#2}}", fc.constantFrom("", "- "), value, fc.constantFrom("", " -")),
          fill("{{$x #0 #1}}", pick("= :="), value),
          fill('{{template "t" #0}}', value),
        ),
        fill("{{#0 #1}}#2{{else #0 #3 -}} #4{{else}}z{{end}}", pick("if with"), value, body, value, body),
        fill(
          "{{range #0}}#1{{if #2}}{{#3}}{{end}},{{else}}e{{end}}",
          collection,
          body,
          value,
          pick("break continue"),
        ),
        fill("{{range $k, $x := #0}}{{$k}}#1{{- end}}", pick("$.list $.map"), body),
      ),
      template: fc.array(tie("node"), { minLength: 1, maxLength: 3 }).map((nodes) => nodes.join("")),
    };
  });
  const sources = (await fc.sample(template, { seed: 3, numRuns: 400 })).map(
    (body) => `{{define "t"}}<{{.}}>{{end}}{{$x := 1}}${body}{{$x}}`,
  );
  expect(await expectSameAsHelm(sources)).toBe(0);
});
