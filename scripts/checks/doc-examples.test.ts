import { expect, test } from "vitest";
import { compileExamples, examplesIn } from "./doc-examples.ts";

test.each(["\n", "\r\n"])("finds TypeScript blocks and no others, with line ending %j", (ending) => {
  const lines = ["```sh", "ls", "```", "````md", "```ts", "quoted", "```", "````", "  ```ts", "  a", "  ```"];
  expect(examplesIn("a.md", lines.join(ending))).toEqual([{ file: "a.md", line: 9, code: `  a${ending}` }]);
});

test("compiles each block alone and names the Markdown line", () => {
  const lines = ["```ts", "const a = 1;", "```", "```ts", "const b = 1;", "console.log(a, b);", "```"];
  expect(compileExamples(examplesIn("a.md", lines.join("\n")))).toEqual(["a.md:6: Cannot find name 'a'."]);
});
