import { writeFile } from "node:fs/promises";
import {
  type Client,
  ConfigurationError,
  LAST_APPLIED_ANNOTATION,
  MutatingWebhookConfiguration,
  type ObjectOf,
  type OperatorCommand,
} from "@keelson/operator";
import { stringify } from "yaml";
import { connectionFlags, withCaller } from "../connect.ts";
import { print } from "../print.ts";
import { injection, TEMPLATE } from "./inject.ts";

type Configuration = ObjectOf<typeof MutatingWebhookConfiguration>;
type Entry = NonNullable<Configuration["webhooks"]>[number];

const SERVICE = "patch-operator-webhook";

/** Neither operator changes other objects. So they need not wait while none runs, and the operator's own can be made. */
const ANNOTATED = {
  name: TEMPLATE,
  expression: `object != null && has(object.metadata) && has(object.metadata.annotations) && '${TEMPLATE}' in object.metadata.annotations`,
};

function callsUpstream({ clientConfig: { service } }: Entry, namespace: string): boolean {
  return service?.namespace === namespace && service.path === injection.path && service.name !== SERVICE;
}

function redirect(entry: Entry, name: string, namespace: string): Entry {
  const others = (entry.matchConditions ?? []).filter((condition) => condition.name !== ANNOTATED.name);
  return {
    ...entry,
    name,
    clientConfig: { service: { name: SERVICE, namespace, path: injection.path } },
    matchConditions: [ANNOTATED, ...others],
  };
}

/** Names are unique only within a configuration. One that an interrupted run has moved already is not added again. */
function withMoved(kept: readonly Entry[], sources: readonly Configuration[], namespace: string): Entry[] {
  const moved = sources.flatMap(({ metadata, webhooks = [] }) =>
    webhooks
      .filter((entry) => callsUpstream(entry, namespace))
      .map((entry) => redirect(entry, `${metadata.name}.${entry.name}`, namespace)),
  );
  return [...kept.filter(({ name }) => !moved.some((entry) => entry.name === name)), ...moved];
}

/** As `kubectl apply` takes them, whether or not they exist by then. */
async function save(path: string, sources: readonly Configuration[]): Promise<void> {
  const documents = sources.map(({ apiVersion, kind, metadata: { name, labels, annotations }, webhooks }) => {
    // Going back applies the file, and then deletes the configuration with our name.
    const savedName = name === injection.name ? `upstream-${name}` : name;
    const metadata = {
      name: savedName,
      labels,
      annotations: { ...annotations, [LAST_APPLIED_ANNOTATION]: undefined },
    };
    return stringify({ apiVersion, kind, metadata, webhooks }, { version: "1.1" });
  });
  await writeFile(path, documents.join("---\n"), { flag: "wx", flush: true }).catch((cause: unknown) => {
    const isTaken = cause instanceof Error && "code" in cause && cause.code === "EEXIST";
    if (!isTaken) throw cause;
    throw new ConfigurationError(`${path} exists, and may be the only copy: give --save another path`);
  });
}

async function move(client: Client, namespace: string, savePath: string): Promise<void> {
  const { items } = await client.list(MutatingWebhookConfiguration);
  const staying = ({ webhooks = [] }: Configuration): Entry[] =>
    webhooks.filter((entry) => !callsUpstream(entry, namespace));
  const sources = items.filter(({ webhooks }) => webhooks?.some((entry) => callsUpstream(entry, namespace)));
  if (sources.length === 0)
    return print(`Nothing to move: no webhook calls ${injection.path} on another Service in ${namespace}`);
  await save(savePath, sources);

  // The new one comes first, so that no annotated object is admitted without its patch.
  const present = items.find(({ metadata }) => metadata.name === injection.name);
  const webhooks = withMoved(present ? staying(present) : [], sources, namespace);
  // With no annotations, since a CA injector would contend with the operator for `caBundle`.
  const { labels, resourceVersion } = present?.metadata ?? {};
  const metadata = { name: injection.name, labels, resourceVersion };
  if (present) await client.update(MutatingWebhookConfiguration, { metadata, webhooks });
  else await client.create(MutatingWebhookConfiguration, { metadata, webhooks });

  for (const source of sources) {
    const { name, uid, resourceVersion: seen } = source.metadata;
    const rest = staying(source);
    if (source !== present) {
      const preconditions = { uid, resourceVersion: seen };
      if (rest.length > 0) await client.update(MutatingWebhookConfiguration, { ...source, webhooks: rest });
      else await client.delete(MutatingWebhookConfiguration, { name }, { preconditions });
    }
    print(`Moved the injection webhooks of ${name} to ${injection.name}`);
  }
}

/** Users register `/inject` themselves, under any name, and no uninstallation removes that. */
export const moveInjection: OperatorCommand = {
  name: "move-injection",
  description: "point the webhooks that call redhat-cop/patch-operator's /inject at this operator",
  flags: [
    { syntax: "--namespace <name>", description: "where both operators run", required: true },
    { syntax: "--save <path>", description: "a new file for the registrations as they were", required: true },
    ...connectionFlags,
  ],
  run: (flags) => withCaller(flags, (client) => move(client, flags.namespace ?? "", flags.save ?? "")),
};
