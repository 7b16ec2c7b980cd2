import { fixed, type TemplateFunction } from "../function.ts";
import { cryptoFunctions } from "./crypto.ts";
import { dictionaryFunctions } from "./dictionaries.ts";
import { documentFunctions } from "./documents.ts";
import { durationFunctions } from "./durations.ts";
import { encodingFunctions } from "./encodings.ts";
import { inspectionFunctions } from "./inspection.ts";
import { letterCaseFunctions } from "./letter-case.ts";
import { listFunctions } from "./lists.ts";
import { numberFunctions } from "./numbers.ts";
import { pathFunctions } from "./paths.ts";
import { regexFunctions } from "./regex.ts";
import { semverFunctions } from "./semver.ts";
import { stringFunctions } from "./strings.ts";
import { timeFunctions } from "./times.ts";
import { urlFunctions } from "./urls.ts";

/** The Sprig and Helm functions. */
export function libraryFunctions(): Record<string, TemplateFunction> {
  return {
    ...cryptoFunctions(),
    ...dictionaryFunctions(),
    ...documentFunctions(),
    ...durationFunctions(),
    ...encodingFunctions(),
    ...inspectionFunctions(),
    ...letterCaseFunctions(),
    ...listFunctions(),
    ...numberFunctions(),
    ...pathFunctions(),
    ...regexFunctions(),
    ...semverFunctions(),
    ...stringFunctions(),
    ...timeFunctions(),
    ...urlFunctions(),
    include: fixed(["string", "any"], ([name, dot], context) => context.include(name, dot)),
    tpl: fixed(["string", "any"], ([source, dot], context) => context.tpl(source, dot)),
  };
}
