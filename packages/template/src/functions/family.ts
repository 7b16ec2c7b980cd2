import { LimitError, type TemplateFunction } from "../function.ts";
import { fromText, type Value } from "../values.ts";

export type Family = Record<string, TemplateFunction>;

/** Adds `mustX` for each `x`. Either form ends the render when it fails. */
export function withMustForms(family: Family): Family {
  const forms = Object.entries(family).map(
    ([name, body]) => [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, body] as const,
  );
  return { ...family, ...Object.fromEntries(forms) };
}

/** The form of a function that gives a value for a failure. A passed limit still ends the render. */
export function lenient(strict: TemplateFunction, fallback: (message: string) => Value): TemplateFunction {
  return {
    ...strict,
    async call(context, args): Promise<Value> {
      try {
        return await strict.call(context, args);
      } catch (error) {
        if (error instanceof LimitError || !(error instanceof Error)) throw error;
        return fallback(fromText(error.message));
      }
    },
  };
}
