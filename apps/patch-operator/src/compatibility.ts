import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ForeignFlag, LogLevel, OperatorDefaults } from "@keelson/operator";

export const upstreamDefaults: OperatorDefaults = {
  namespace: "patch-operator",
  leaseName: "8dcd3a3f.redhat.io",
  webhookCertDir: join(tmpdir(), "k8s-webhook-server", "serving-certs"),
};

/** A number is a verbosity, and every one of those is finer than `info`. */
function levelOf(zapLevel: string): LogLevel {
  if (/^(debug|[1-9]\d*)$/i.test(zapLevel)) return "debug";
  return /^(error|panic)$/i.test(zapLevel) ? "error" : "info";
}

export const upstreamFlags: readonly ForeignFlag[] = [
  { syntax: "--zap-log-level <level>", translate: (level) => ({ logLevel: levelOf(level) }) },
  {
    syntax: "--zap-encoder <encoder>",
    translate: (encoder) => ({ logFormat: encoder.toLowerCase() === "console" ? "pretty" : "json" }),
  },
  { syntax: "--zap-devel [boolean]" },
  { syntax: "--zap-stacktrace-level <level>" },
  { syntax: "--zap-time-encoding <encoding>" },
];
