import { describe, expect, test } from "vitest";
import {
  connectionDetails,
  serverIdentity,
  tenantName,
} from "../../apps/database-operator/src/postgres/index.ts";

describe("tenantName", () => {
  test("is readable, and avoids reserved and awkward beginnings", () => {
    expect(tenantName("shop", "orders.v2", "1")).toMatch(/^shop_orders_v2_[0-9a-f]{16}$/);
    expect(tenantName("pg", "a", "1")).toMatch(/^db_pg_a_/);
    expect(tenantName("3d", "a", "1")).toMatch(/^db_3d_a_/);
  });

  test("stays distinct within 63 bytes", () => {
    const long = "x".repeat(252);
    const names = [
      tenantName("a", `${long}1`, "1"),
      tenantName("a", `${long}2`, "1"),
      tenantName("a", `${long}2`, "2"),
      tenantName("a-b", "c", "1"),
      tenantName("a", "b-c", "1"),
    ];
    expect(new Set(names).size).toBe(5);
    expect(Math.max(...names.map((name) => Buffer.byteLength(name)))).toBe(63);
  });
});

describe("a server's URL", () => {
  test("gives tenants the TLS settings, and nothing of the administrator's", () => {
    const url =
      "postgres://root:s3@[::1]/main?sslmode=verify-full&sslrootcert=/a+b.crt&sslkey=k&sslcert=c&sslpassword=p&password=q\r\n";
    expect(serverIdentity(url)).toBe("[::1]:5432");
    expect(connectionDetails(url, { name: "t", marker: "m" }, "p@/ss")).toEqual({
      url: "postgresql://t:p%40%2Fss@[::1]:5432/t?sslmode=verify-full&sslrootcert=%2Fa%2Bb.crt",
      endpoint: "::1",
      port: "5432",
      database: "t",
      username: "t",
      password: "p@/ss",
    });
  });

  test.each([
    "host=db password=hunter2",
    "mysql://root:hunter2@db",
    "postgres://:hunter2@db",
    "postgres://root:hunter2@one,two/main",
    "postgres://root:hunter2%@db",
    "postgres://root:12/hunter2@db",
    "postgres://root:12?hunter2=a@db",
    "postgres://root:hunter2@db?sslmode=verify",
    "postgres://root:hunter2@db?sslmode=verify-ca",
    "postgres://root:hunter2@db?sslmode=require&sslrootcert=system",
    "postgres://root:hunter2@db?sslcrl=revoked.pem",
  ])("is refused without being quoted: %s", (url) => {
    expect(() => serverIdentity(url)).toThrow(
      expect.objectContaining({
        reason: "InvalidServerUrl",
        message: expect.not.stringContaining("hunter2"),
      }),
    );
  });
});
