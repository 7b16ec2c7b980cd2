import * as fc from "fast-check";
import { expect, it } from "vitest";
import { compile, render, TemplateError, TemplateSyntaxError } from "./index.ts";

it.each([
  ["a\n {{ if false }}{{ now }}{{ end }}", "line 2, column 19: unknown function (now)"],
  ["{{ toString (constructor) }}", "line 1, column 14: unknown function (constructor)"],
  ["{{if 1}}{{$x := 1}}{{end}}{{$x}}", "line 1, column 29: undefined variable"],
  ["\n\n{{ range . }}\n\n", "line 3, column 4: invalid syntax"],
  ["{{ . ", "line 1, column 1: invalid syntax"],
])("places the error in %j", (source, message) => {
  expect(() => compile(source)).toThrow(TemplateSyntaxError);
  expect(() => compile(source)).toThrow(message);
});

it.each([
  ["size", "x".repeat(2 ** 20 + 1)],
  ["parentheses", `{{${"(".repeat(100_000)}}}`],
  ["blocks", "{{if 1}}".repeat(50_000)],
  ["else if", `{{if 1}}${"{{else if 1}}".repeat(50_000)}`],
])("refuses too much: %s", (_name, source) => {
  expect(() => compile(source)).toThrow("limit exceeded");
});

it.each([" ", "1", "\\", '\\"', "é", "\u{1d49c}", "_", "+", ".a"])("survives a long run of %j", (unit) => {
  for (const start of ["{{", '{{"', "{{'", "{{0x", "{{/*"]) {
    expect(() => compile(start + unit.repeat(250_000))).toThrow(TemplateSyntaxError);
  }
});

it("renders the deepest source that it accepts", async () => {
  expect(await render(`{{${"(print ".repeat(300)}1${")".repeat(300)}}}`)).toBe("1");
});

it("throws only template errors, whatever the source", async () => {
  const words =
    'if else end range with define block template break continue nil true and index printf slice len . .a $ $x := = , | ( ) - + " \' ` \\ "a" "%v" \'a\' 0 1 0x e9 p1 _ i /* */ {{ }} é \ud800';
  const action = fc
    .array(fc.tuple(fc.constantFrom(...words.split(" ")), fc.constantFrom(" ", " ", "", "\n")), {
      maxLength: 4,
    })
    .map((parts) => `{{${parts.flat().join("")}}}`);
  const piece = fc.oneof({ arbitrary: action, weight: 5 }, fc.string(), fc.constant("{{end}}"));
  let rendered = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { minLength: 1, maxLength: 3 }), async (pieces) => {
      await render(pieces.join(""), { a: [1] }).then(
        () => (rendered += 1),
        (error: unknown) => expect(error).toBeInstanceOf(TemplateError),
      );
    }),
    { seed: 1, numRuns: 10_000 },
  );
  expect(rendered).toBeGreaterThan(200);
});
