import { fixed } from "../function.ts";
import type { ValueMap } from "../values.ts";
import type { Family } from "./family.ts";

// The WHATWG `URL` class normalises what Go's parser keeps, such as default ports and `..`.
const urlParts = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;

function unescape(text: string): string {
  if (/%(?![\da-f]{2})/i.test(text)) throw new Error("invalid URL escape");
  return text.replaceAll(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

function escape(text: string, unsafe: RegExp): string {
  return text.replaceAll(
    unsafe,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );
}

function normalUserinfo(userinfo: string): string {
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(userinfo)) throw new Error("invalid userinfo");
  return userinfo
    .split(/:(.*)/s, 2)
    .map((part) => escape(unescape(part), /[^\w.~$&+,;=-]/g))
    .join(":");
}

function parseUrl(url: string): ValueMap {
  const [, scheme = "", authority, path = "", query = "", fragment = ""] = urlParts.exec(url) ?? [];
  if (/[^ -~\x80-\xff]/.test(url)) throw new Error("invalid control character in URL");
  if (scheme === "" && path.split("/", 1)[0]?.includes(":")) throw new Error("missing protocol scheme");
  const at = authority?.lastIndexOf("@") ?? -1;
  const host = authority?.slice(at + 1) ?? "";
  const address = /^(?:\[([^\]]*)\]|([^ :[\\^`{|}]*))(?::\d*)?$/.exec(host);
  if (!address) throw new Error("invalid host or port");
  const isOpaque = scheme !== "" && !path.startsWith("/");
  return new Map(
    Object.entries({
      scheme: scheme.toLowerCase(),
      host: unescape(host),
      hostname: unescape(address[1] ?? address[2] ?? ""),
      path: isOpaque ? "" : unescape(path),
      opaque: isOpaque ? path : "",
      query,
      fragment: unescape(fragment),
      userinfo: normalUserinfo(authority?.slice(0, Math.max(at, 0)) ?? ""),
    }),
  );
}

function joinUrl(parts: ValueMap): string {
  const part = (name: string): string => {
    const value = parts.get(name) ?? "";
    if (typeof value !== "string") throw new Error(`${name} must be a string`);
    return value;
  };
  const [scheme, host, userinfo] = [part("scheme"), part("host"), part("userinfo")];
  const path = escape(part("path"), /[^\w.~$&+,/:;=@-]/g);
  let url = scheme && `${scheme}:`;
  if (part("opaque")) url += part("opaque");
  else {
    if (host || userinfo || (scheme && path)) url += "//";
    if (userinfo) url += `${normalUserinfo(userinfo)}@`;
    url += escape(host, /[^\w.~!$&'()*+,;=:[\]<>"-]/g);
    if (host && path && !path.startsWith("/")) url += "/";
    if (url === "" && path.split("/", 1)[0]?.includes(":")) url += "./";
    url += path;
  }
  if (part("query")) url += `?${part("query")}`;
  if (part("fragment")) url += `#${escape(part("fragment"), /[^\w.~$&+,/:;=?@!()*-]/g)}`;
  return url;
}

export function urlFunctions(): Family {
  return {
    urlParse: fixed(["string"], ([url]) => parseUrl(url)),
    urlJoin: fixed(["map"], ([parts]) => joinUrl(parts)),
  };
}
