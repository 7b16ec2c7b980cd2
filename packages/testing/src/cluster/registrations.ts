import {
  type Client,
  ConfigMap,
  isApiError,
  MutatingWebhookConfiguration,
  type ValidatingWebhook,
  ValidatingWebhookConfiguration,
} from "@keelson/core";
import { waitUntil } from "./wait.ts";

const KINDS = [MutatingWebhookConfiguration, ValidatingWebhookConfiguration] as const;

/** Where one operator serves its webhooks, and the test's own namespace. */
export interface Site {
  admin: Client;
  address: string;
  namespace: string;
}

/**
 * The server learns of webhook configurations a moment after they are stored, in order. So once a later one is in
 * force, so are the operator's. That one refuses a probe by a condition that cannot be evaluated, and is never called.
 */
export async function whenRegistered({ admin, address, namespace }: Site, deadline: number): Promise<void> {
  for (const kind of KINDS) {
    const name = `${kind.plural}.${namespace}.keelson.dev`;
    const labels = { [`keelson.dev/${kind.plural}`]: namespace };
    const webhook: ValidatingWebhook = {
      name,
      admissionReviewVersions: ["v1"],
      sideEffects: "None",
      clientConfig: { url: `https://${address}/probe` },
      rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["configmaps"], operations: ["CREATE"] }],
      objectSelector: { matchLabels: labels },
      matchConditions: [{ name: "fails", expression: "object.absent == 1" }],
    };
    await admin.create(kind, { metadata: { name }, webhooks: [webhook] });
    const isRefused = (): Promise<boolean> =>
      admin.create(ConfigMap, { metadata: { name: "probe", namespace, labels } }, { dryRun: true }).then(
        () => false,
        (error: unknown) =>
          isApiError(error) ? error.message.includes("object.absent") : Promise.reject(error),
      );
    await waitUntil(isRefused, deadline, "The server did not take up the operator's webhooks");
    await admin.delete(kind, { name });
  }
}

/** Controllers register webhooks too, so they are found by where they point. */
export async function unregister({ admin, address }: Site): Promise<void> {
  for (const kind of KINDS) {
    for (const { metadata, webhooks = [] } of (await admin.list(kind)).items) {
      if (webhooks.some(({ clientConfig }) => clientConfig.url?.includes(`//${address}/`)))
        await admin.delete(kind, metadata);
    }
  }
}
