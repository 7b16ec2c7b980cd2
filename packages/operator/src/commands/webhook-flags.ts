import { statSync } from "node:fs";
import { ConfigurationError } from "@keelson/core";
import { type Command, InvalidArgumentError, Option } from "commander";
import { defaultBindAddress, PORTS } from "../serving/bind-address.ts";
import { bindAddressFlag } from "./flags.ts";

/** The API server's own rules for a webhook's URL. The error leaves it out, since it may hold a password. */
function checkUrl(text: string): string {
  const url = URL.parse(text);
  if (url?.protocol === "https:" && !url.username && !url.password && !url.search && !url.hash) return text;
  throw new ConfigurationError("Invalid --webhook-url: use an https:// URL with no user, query or fragment");
}

function checkDirectory(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  throw new InvalidArgumentError("There is no such directory.");
}

export function webhookUrlFlag(): Option {
  return new Option("--webhook-url <url>", "where the API server reaches the webhooks, if any").argParser(
    checkUrl,
  );
}

/** Every operator takes these, so that one way of deploying fits all. */
export function addWebhookFlags(command: Command): void {
  command
    .addOption(
      bindAddressFlag(
        "--webhook-bind-address",
        "the webhooks, if any",
        defaultBindAddress(PORTS.webhooks, process.env),
      ),
    )
    .addOption(webhookUrlFlag())
    .option(
      "--webhook-cert-dir <path>",
      "holds tls.crt and tls.key for the webhooks, if any",
      checkDirectory,
    );
}
