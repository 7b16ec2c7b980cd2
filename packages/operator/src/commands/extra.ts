import { type Command, Option } from "commander";
import type { LogOptions } from "../logger.ts";

export interface CommandFlag {
  /** Such as `-f, --filename <path>`. `<value>` is required, and `[value]` optional. */
  syntax: string;
  description: string;
  required?: boolean;
}

/** A command of the operator's own, beside `run` and the others. */
export interface OperatorCommand {
  name: string;
  description: string;
  flags?: readonly CommandFlag[];
  /** Gets the flags by their camel-case names; one given with no value is `"true"`. Throw to exit with 1. */
  run(flags: Readonly<Record<string, string | undefined>>): void | Promise<void>;
}

/** A flag of the program that this operator replaces. */
export interface ForeignFlag {
  syntax: string;
  /** What the flag means here. Without it, the flag is accepted and ignored. */
  translate?: (value: string) => LogOptions;
}

export function addExtraCommand(program: Command, extra: OperatorCommand): void {
  const command = program.command(extra.name).description(extra.description);
  for (const { syntax, description, required = false } of extra.flags ?? [])
    command.addOption(new Option(syntax, description).makeOptionMandatory(required));
  command.action((flags: Record<string, string | boolean>) =>
    extra.run(Object.fromEntries(Object.entries(flags).map(([name, value]) => [name, String(value)]))),
  );
}

/** The operator's own flags win over these, whatever their order. */
export function addForeignFlags(command: Command, flags: readonly ForeignFlag[] = []): void {
  for (const { syntax, translate } of flags) {
    const option = new Option(syntax, translate ? "sets the log level or format" : "has no effect");
    command.addOption(option.helpGroup("For compatibility:"));
    command.on(`option:${option.name()}`, (text?: string | null) => {
      for (const [key, value] of Object.entries(translate?.(text ?? "true") ?? {})) {
        if (command.getOptionValueSource(key) !== "cli")
          command.setOptionValueWithSource(key, value, "implied");
      }
    });
  }
}
