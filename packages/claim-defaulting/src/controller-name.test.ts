import { Ingress, PersistentVolumeClaim, StorageClass } from "@keelson/core";
import { expect, test } from "vitest";
import { controllerName } from "./controller-name.ts";

test("names are lower case, and stay distinct when cut", () => {
  expect(controllerName("MySQL.example.com")).toBe("claimdefaulting/mysql.example.com");
  expect(controllerName(Ingress)).toBe("claimdefaulting/ingress.networking.k8s.io");
  expect(controllerName(PersistentVolumeClaim, StorageClass)).toHaveLength(63);
  expect(controllerName("x".repeat(80), "a")).not.toBe(controllerName("x".repeat(80), "b"));
});
