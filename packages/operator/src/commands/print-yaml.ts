import type { KubeObject } from "@keelson/core";

export async function printYaml(objects: readonly KubeObject[]): Promise<void> {
  const { default: yaml } = await import("yaml");
  // kubectl reads YAML 1.1, where an unquoted `no` or `on` is a boolean.
  const options = { compat: "yaml-1.1", aliasDuplicateObjects: false, lineWidth: 0 };
  for (const object of objects) console.log(`---\n${yaml.stringify(object, options).slice(0, -1)}`);
}
