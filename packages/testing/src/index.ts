export type { Answer } from "./proxy/answers.ts";
export {
  type FaultProxy,
  type FaultProxyOptions,
  type ProxyTarget,
  startFaultProxy,
} from "./proxy/fault-proxy.ts";
export type { Fault, FaultOptions } from "./proxy/faults.ts";
export type { Match, ProxiedRequest, Verb } from "./proxy/request.ts";
