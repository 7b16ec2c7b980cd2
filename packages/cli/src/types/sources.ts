import { createReadStream } from "node:fs";
import { connect, type LoadOptions } from "@keelson/client";
import { ConfigurationError, CustomResourceDefinition, messageOf } from "@keelson/core";
import { parseAllDocuments } from "yaml";
import { Field } from "./field.ts";
import { type ServedVersion, servedVersionsIn } from "./served-versions.ts";

const MAX_MEBIBYTES = 64;

/** Reads a file, or standard input for `-`. */
export async function readSource(file: string): Promise<ServedVersion[]> {
  const source = file === "-" ? "standard input" : file;
  let documents: unknown[];
  try {
    documents = parseDocuments(await readText(file === "-" ? process.stdin : createReadStream(file)));
  } catch (cause) {
    // The parser follows its first line with an excerpt.
    const problem = messageOf(cause).replace(/:?\n.*/s, "");
    throw new ConfigurationError(`Cannot read ${source}: ${problem}`, { cause });
  }
  return documents.flatMap((document, index) =>
    servedVersionsIn(new Field(document, `${source}, document ${index + 1}`)),
  );
}

async function readText(stream: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_MEBIBYTES * 2 ** 20) throw new RangeError(`it is over ${MAX_MEBIBYTES} MiB; split it`);
    chunks.push(chunk);
  }
  return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
}

function parseDocuments(text: string): unknown[] {
  return parseAllDocuments(text, { merge: true, logLevel: "error" }).map((document): unknown => {
    if (document.errors[0]) throw document.errors[0];
    return document.toJS();
  });
}

/** Reads the CRDs whose name or group is among `wanted`, or all if it is empty. Each entry must match. */
export async function readCluster(wanted: string[], options: LoadOptions): Promise<ServedVersion[]> {
  const client = await connect(options);
  const { items } = await client.list(CustomResourceDefinition).finally(() => client.close());
  const matching = (name: string): typeof items => {
    const found = items.filter(({ metadata, spec }) => metadata.name === name || spec.group === name);
    if (found.length > 0) return found;
    throw new ConfigurationError(
      `The cluster has no CRD with the name or group ${JSON.stringify(name)}: see "kubectl get crds"`,
    );
  };
  return (wanted.length > 0 ? wanted.flatMap(matching) : items).flatMap((definition) =>
    servedVersionsIn(new Field(definition, `the cluster's ${definition.metadata.name}`)),
  );
}
