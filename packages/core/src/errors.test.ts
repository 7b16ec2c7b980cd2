import { inspect } from "node:util";
import { expect, test, vi } from "vitest";
import * as errors from "./errors.ts";

const request = { code: 422, reason: "Invalid", verb: "patch", resource: "secrets" };

test("errors from another copy of the package are recognised, each by one guard", async () => {
  vi.resetModules();
  const other = await import("./errors.ts");
  expect(other.ApiError).not.toBe(errors.ApiError);
  const thrown = [
    new other.ApiError(request),
    new other.ConfigurationError("a"),
    new other.ConnectionError("a"),
    new other.TerminalError("a"),
  ];
  const guards = [
    errors.isApiError,
    errors.isConfigurationError,
    errors.isConnectionError,
    errors.isReconcileError,
  ];
  for (const [i, guard] of guards.entries()) {
    expect([...thrown, new Error("a"), null, "a"].filter((error) => guard(error))).toEqual([thrown[i]]);
  }
  expect([422, 404].map((code) => errors.isApiError(thrown[0], code))).toEqual([true, false]);
});

test("a Secret's refusal shows field paths and none of the server's text", () => {
  const causes = [{ field: "data.key", reason: "FieldValueInvalid", message: "hunter2" }];
  const error = new errors.ApiError({ ...request, causes, serverMessage: "hunter2" });
  expect(error.message).toBe("Cannot patch secrets: 422 Invalid (data.key: FieldValueInvalid)");
  expect(inspect(error) + JSON.stringify(error)).not.toContain("hunter2");
  expect(error.serverMessage).toBe("hunter2");
});

test("a missing permission is named, and told from other 403s", () => {
  const forbidden = (serverMessage: string) => new errors.ApiError({ ...request, code: 403, serverMessage });
  expect(forbidden('User "a" cannot create resource "secrets"').message).toContain(
    'grant "create" on secrets',
  );
  expect(forbidden("exceeded quota: small").isMissingPermission).toBe(false);
});

test("an invalid object is terminal and lists its problems", () => {
  expect(new errors.InvalidObjectError([{ path: "spec.a", message: "Required" }])).toMatchObject({
    terminal: true,
    reason: "InvalidSpec",
    message: "spec.a: Required",
  });
  expect(new errors.ReconcileError("a").terminal).toBe(false);
});

test("findCause follows causes and survives a cycle", () => {
  const cause = new errors.ConnectionError("a");
  const outer = new Error("b", { cause });
  cause.cause = outer;
  expect(errors.findCause(outer, errors.isConnectionError)).toBe(cause);
  expect(errors.findCause(outer, errors.isReconcileError)).toBeUndefined();
});

test.each([
  [undefined, "undefined"],
  [{ message: "a" }, "a"],
  [new TypeError(), "TypeError"],
  [new AggregateError([new Error("a"), "b"]), "a; b"],
  [Object.create(null), "An object with no message was thrown"],
])("messageOf, case %#", (thrown, message) => {
  expect(errors.messageOf(thrown)).toBe(message);
});

test.each([
  [
    'spec.a: Invalid value: {"b":"x\\"}: y"}: field is immutable',
    "spec.a: Invalid value: ...: field is immutable",
  ],
  ['a: Invalid value: core.PodSpec{B:(*int64)(nil), C:"}"}: no', "a: Invalid value: ...: no"],
  [
    '[a: Duplicate value: []string{"x"}, b: Invalid value: "y: z": no]',
    '[a: Duplicate value: ..., b: Invalid value: "y: z": no]',
  ],
  [`a: Invalid value: "${"x".repeat(300)}": no`, "a: Invalid value: ...: no"],
  ['patch: Invalid value: "{\\"a\\":1}": no', "patch: Invalid value: ...: no"],
  [
    "errors:\n  .a: expected list, got &{map[x:\ny]}\n  .b: expected map, got &{z}",
    "errors:\n  .a: expected list\n  .b: expected map",
  ],
  [
    "failed to convert new object (a/b; apps/v1, Kind=StatefulSet) to proper version: unable to convert unstructured object to apps/v1, Kind=StatefulSet: quantities must match",
    "quantities must match",
  ],
  ["a: Invalid value: -1: must be positive", "a: Invalid value: -1: must be positive"],
])("a refusal has the server's explanation, without quoted objects (%#)", (serverMessage, shown) => {
  const error = new errors.ApiError({ ...request, resource: "pods", serverMessage });
  expect(error.message).toBe(`Cannot patch pods: 422 Invalid (${shown})`);
});

test.each([
  [500, "failed to create typed patch object (a/b; /v1, Kind=Pod): .x: field not declared in schema", true],
  [500, "etcdserver: request is too large", true],
  [403, 'admission webhook "a" denied the request: no', true],
  [500, "etcdserver: leader changed", false],
  [500, 'Internal error occurred: failed calling webhook "a": connection refused', false],
  [403, 'User "a" cannot create resource "pods"', false],
])("%i %s blames the request: %s", (code, serverMessage, blames) => {
  expect(new errors.ApiError({ ...request, code, serverMessage }).blamesRequest).toBe(blames);
});
