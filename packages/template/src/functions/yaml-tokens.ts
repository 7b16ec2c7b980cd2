import { type CST, Lexer, Parser } from "yaml";

/**
 * Kubernetes lets quoted text and `[...]` or `{...}` continue at any indentation, and templates
 * that insert several lines rely on it. `yaml` has no option for that, so the lexer's required
 * indentation is lifted while it reads them.
 */
export function* yamlTokens(text: string): Generator<CST.Token> {
  const lexer = new Lexer();
  for (const method of ["parseQuotedScalar", "parseFlowCollection"]) {
    const strict: (this: Lexer) => Generator<string, unknown> = Reflect.get(lexer, method);
    Reflect.set(lexer, method, function* (): Generator<string, unknown> {
      const required: unknown = Reflect.get(lexer, "indentNext");
      Reflect.set(lexer, "indentNext", 0);
      const state = yield* strict.call(lexer);
      Reflect.set(lexer, "indentNext", required);
      return state;
    });
  }
  const parser = new Parser();
  for (const lexeme of lexer.lex(text)) yield* parser.next(lexeme);
  yield* parser.end();
}
