import { BlockList, isIP } from "node:net";
import { hostOf, portOf } from "./connection.ts";

function isInRange(host: string, range: string): boolean {
  const [address = "", bits] = range.split("/");
  const version = isIP(address);
  if (version === 0 || isIP(host) === 0) return false;
  const width = version === 4 ? 32 : 128;
  if (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= width)) return false;
  const list = new BlockList();
  list.addSubnet(address, Number(bits ?? width), version === 4 ? "ipv4" : "ipv6");
  return list.check(host, isIP(host) === 4 ? "ipv4" : "ipv6");
}

function isExempt(server: URL, entry: string): boolean {
  const host = hostOf(server);
  if (entry === "*" || isInRange(host, entry)) return true;
  const [, name, port] = /^\[?(.+?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (name === undefined || (port !== undefined && Number(port) !== portOf(server))) return false;
  if (isIP(host) !== 0) return isInRange(host, name);
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/** The proxy that the environment names for a server, by Go's rules. Loopback is never proxied. */
export function proxyFromEnvironment(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const proxy =
    server.protocol === "https:" ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  if (!proxy) return undefined;
  const listed = (env.NO_PROXY || env.no_proxy || "").toLowerCase().split(",");
  if (["localhost", "127.0.0.0/8", "::1", ...listed].some((entry) => isExempt(server, entry.trim())))
    return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}
