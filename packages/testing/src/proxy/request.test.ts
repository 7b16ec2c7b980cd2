import { expect, test } from "vitest";
import { describeRequest, matches } from "./request.ts";

function parse(line: string) {
  const [method = "", url = ""] = line.split(" ");
  return describeRequest({ method, url, authorization: undefined }, 0);
}

test.each([
  ["GET /apis/apps/v1", "get", undefined, undefined, undefined, undefined],
  ["GET /openapi/v3/apis/apps/v1", "get", undefined, undefined, undefined, undefined],
  ["GET /api/v1/pods?watch=false", "list", "pods", undefined, undefined, undefined],
  ["GET /api/v1/namespaces/n/pods?watch=true", "watch", "pods", "n", undefined, undefined],
  ["GET /api/v1/namespaces/n", "get", "namespaces", undefined, "n", undefined],
  ["PUT /api/v1/namespaces/n/finalize", "update", "namespaces", undefined, "n", "finalize"],
  ["PATCH /apis/apps/v1/namespaces/n/deployments/d/status", "patch", "deployments", "n", "d", "status"],
  [
    "DELETE /apis/rbac.authorization.k8s.io/v1/clusterroles/a%3Ab%zz",
    "delete",
    "clusterroles",
    undefined,
    "a:b%zz",
    undefined,
  ],
])("%s", (line, verb, resource, namespace, name, subresource) => {
  expect(parse(line)).toMatchObject({ verb, resource, namespace, name, subresource });
});

test("a field left out matches anything, and an undefined one only its absence", () => {
  const status = parse("PATCH /api/v1/nodes/a/status");
  expect(matches({ resource: "nodes" }, status)).toBe(true);
  expect(matches({ resource: "nodes", subresource: undefined }, status)).toBe(false);
  expect(matches({ resource: "nodes", name: "b" }, status)).toBe(false);
});
