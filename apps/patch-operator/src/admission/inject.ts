import {
  type Admitted,
  type Client,
  defineMutatingWebhook,
  deny,
  findCause,
  getField,
  isApiError,
  isRecord,
  type UntypedKind,
  type UserInfo,
} from "@keelson/operator";
import {
  applyJsonPatch,
  applyMergePatch,
  applyStrategicMergePatch,
  type OpenApiModels,
} from "@keelson/patch";
import { Redactor } from "@keelson/runtime";
import { compile, parseYaml, TemplateError, withMethods } from "@keelson/template";
import { describeFailure, PlanError, templateFunctions } from "../plan/index.ts";
import { PATCH_TYPES } from "../resource.ts";

const TEMPLATE = "redhat-cop.redhat.io/patch";
const TYPE = "redhat-cop.redhat.io/patch-type";

type Incoming = Admitted<UntypedKind>;

/** Plain fields, and what upstream's Go wrapper offers. */
function dotOf(object: Incoming): unknown {
  const { name = "", namespace = "", labels = {}, annotations = {} } = object.metadata;
  return withMethods(object, {
    Object: () => object,
    GetName: () => name,
    GetNamespace: () => namespace,
    GetLabels: () => labels,
    GetAnnotations: () => annotations,
    GetKind: () => object.kind,
    GetAPIVersion: () => object.apiVersion,
  });
}

function typeOf({ metadata }: Incoming): "json" | "merge" | "strategic" {
  const given = metadata.annotations?.[TYPE];
  const type = given === undefined ? "strategic" : getField(PATCH_TYPES, given);
  if (type && type !== "apply") return type;
  const choices = Object.entries(PATCH_TYPES).flatMap(([name, each]) => (each === "apply" ? [] : name));
  throw new PlanError(`${TYPE} must be one of ${choices.join(", ")}`);
}

function asRequester(client: Client, { username, groups, extra }: UserInfo): Client {
  // With no name to impersonate, requests would go out with the operator's own rights.
  if (!username) throw new PlanError("The request names no user");
  return client.as({ user: username, groups, extra });
}

/** A template's own words, such as those of `required`, are passed on unless they could quote a Secret. */
function explain(error: unknown, redactor: Redactor): string {
  if (findCause(error, isApiError)?.serverMessage.includes("cannot impersonate resource")) {
    return 'lookup needs the operator to impersonate you: install it with "manifests --enable-injection-lookup"';
  }
  return error instanceof TemplateError && redactor.isEmpty
    ? error.message
    : describeFailure(error, redactor);
}

export const injection = defineMutatingWebhook({
  name: "patch-operator-inject.redhatcop.redhat.io",
  path: "/inject",
  timeoutSeconds: 30,
  async mutate(object, ctx, { models }: { models: OpenApiModels }) {
    const source = object.metadata.annotations?.[TEMPLATE];
    if (source === undefined) return undefined;
    const { signal } = ctx;
    const redactor = new Redactor();
    redactor.observe(object, object);
    try {
      const type = typeOf(object);
      const functions = templateFunctions(asRequester(ctx.client, ctx.user), { signal, redactor });
      const patch = parseYaml(await compile(source, { functions }).render(dotOf(object), { signal }));
      if (patch === null) return undefined;
      if (type !== "json" && !isRecord(patch))
        throw new PlanError(`The output must be a map, or set ${TYPE}`);
      const result =
        type === "strategic"
          ? applyStrategicMergePatch(object, patch, await models.modelFor(object, { signal }))
          : (type === "json" ? applyJsonPatch : applyMergePatch)(object, patch);
      if (!isRecord(result) || !isRecord(result.metadata)) throw new PlanError("The result has no metadata");
      ctx.replace(result as Incoming);
      return undefined;
    } catch (error) {
      return deny(`${TEMPLATE}: ${explain(error, redactor)}`, { code: 500 });
    }
  },
});
