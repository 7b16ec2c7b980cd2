import { groupOf, isRecord, type Kind, type KubeObject } from "@keelson/core";

export const CONVERSION_PATH = "/convert";

/** Its message is known to hold no value of an object. */
class Refusal extends Error {
  override readonly name = "ConversionError";
}

/**
 * Answers a ConversionReview. Never rejects: a failure is a `Failure` result.
 *
 * Whoever reads the resource sees that result, so it quotes no values: only the message of an error
 * named `ConversionError` is passed on. `onError` gets what a conversion threw.
 */
export async function convertReview(
  kinds: readonly Kind[],
  review: unknown,
  onError?: (error: unknown) => void,
): Promise<object> {
  const request = isRecord(review) && isRecord(review.request) ? review.request : {};
  const { uid, desiredAPIVersion, objects } = request;
  const reply = (response: object): object => ({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "ConversionReview",
    response: { uid: typeof uid === "string" ? uid : "", ...response },
  });
  try {
    if (typeof uid !== "string" || typeof desiredAPIVersion !== "string" || !Array.isArray(objects)) {
      throw new Refusal("Send a ConversionReview whose request has uid, desiredAPIVersion and objects");
    }
    const convertedObjects: KubeObject[] = [];
    for (const object of objects) convertedObjects.push(await convert(kinds, object, desiredAPIVersion));
    return reply({ result: { status: "Success" }, convertedObjects });
  } catch (error) {
    onError?.(error);
    const isSafe = error instanceof Error && error.name === "ConversionError";
    const message = isSafe ? error.message : "The operator's conversion threw an error";
    return reply({ result: { status: "Failure", message } });
  }
}

async function convert(kinds: readonly Kind[], object: unknown, toApiVersion: string): Promise<KubeObject> {
  if (!isRecord(object) || typeof object.apiVersion !== "string") {
    throw new Refusal("Each object to convert needs an apiVersion");
  }
  const group = groupOf({ apiVersion: object.apiVersion });
  const known = kinds.find((kind) => kind.conversion && kind.kind === object.kind && groupOf(kind) === group);
  if (!known?.conversion) {
    throw new Refusal("The operator has no conversion for this kind: declare the kind in a controller");
  }
  return known.conversion.convert(object, toApiVersion);
}
