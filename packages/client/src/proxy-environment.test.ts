import { expect, test } from "vitest";
import { proxyFromEnvironment } from "./proxy-environment.ts";

const proxy = "http://proxy.test:3128";

test.each([
  ["api.example.test", "", true],
  ["localhost:6443", "", false],
  ["127.8.0.1", "", false],
  ["[::1]:6443", "", false],
  ["api.example.test", "*", false],
  ["api.example.test", "other.test, EXAMPLE.test", false],
  ["badexample.test", "example.test", true],
  ["example.test", ".example.test", true],
  ["api.example.test", "*.example.test", false],
  ["example.test", "example.test:443", false],
  ["example.test:6443", "example.test:443", true],
  ["192.0.2.7", "192.0.2.0/24", false],
  ["192.0.2.7", "198.51.100.0/24,2.7,192.0.2.0/99", true],
  ["192.0.2.7:6443", "192.0.2.7:6443", false],
  ["[2001:db8::1]", "2001:db8::/32", false],
  ["[2001:db8::1]:6443", "[2001:db8::1]:6443", false],
])("%s with NO_PROXY=%j is proxied: %s", (host, NO_PROXY, proxied) => {
  const chosen = proxyFromEnvironment(new URL(`https://${host}`), { HTTPS_PROXY: proxy, NO_PROXY });
  expect(chosen).toBe(proxied ? proxy : undefined);
});

test("the variable follows the scheme, in either case, and may leave out http://", () => {
  const env = { https_proxy: "proxy.test:3128" };
  expect(proxyFromEnvironment(new URL("https://api.test"), env)).toBe(proxy);
  expect(proxyFromEnvironment(new URL("http://api.test"), env)).toBeUndefined();
});
