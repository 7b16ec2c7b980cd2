import { execFile } from "node:child_process";
import { ConfigurationError, isRecord } from "@keelson/core";
import { type Connection, type ExecPlugin, firstLineOf } from "./connection.ts";
import type { ExpiringCredential } from "./credentials.ts";
import { checkedToken } from "./headers.ts";

/** Long enough to sign in through a browser. */
const TIME_LIMIT = 300_000;

function execInfo(plugin: ExecPlugin, connection: Connection): string {
  const cluster = {
    server: connection.server,
    "tls-server-name": connection.tlsServerName,
    "insecure-skip-tls-verify": connection.insecure,
    "certificate-authority-data": connection.ca && Buffer.from(connection.ca).toString("base64"),
    "proxy-url": connection.proxy,
    config: plugin.clusterConfig,
  };
  const spec = { interactive: false, cluster: plugin.provideClusterInfo ? cluster : undefined };
  return JSON.stringify({ apiVersion: plugin.apiVersion, kind: "ExecCredential", spec });
}

function failure({ command }: ExecPlugin, problem: string): ConfigurationError {
  return new ConfigurationError(`The credential plugin ${command} ${problem.replace(/\s+/g, " ").trim()}`);
}

function outputOf(plugin: ExecPlugin, connection: Connection, signal: AbortSignal): Promise<string> {
  const env = { ...process.env, ...plugin.env, KUBERNETES_EXEC_INFO: execInfo(plugin, connection) };
  return new Promise((resolve, reject) => {
    const options = { env, signal, timeout: TIME_LIMIT };
    const child = execFile(plugin.command, plugin.args ?? [], options, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (signal.aborted) reject(signal.reason);
      else if (error.code === "ENOENT")
        reject(failure(plugin, `is not installed. ${plugin.installHint ?? ""}`));
      // The error's own message quotes the arguments, which may hold secrets.
      else reject(failure(plugin, `failed (${error.code ?? error.signal}). ${stderr.slice(-300)}`));
    });
    child.stdin?.end();
    // Plugins print sign-in instructions there and wait.
    child.stderr?.on("data", (text: string) => process.stderr.write(text));
  });
}

function parseOutput(plugin: ExecPlugin, output: string): ExpiringCredential {
  let answer: unknown;
  try {
    answer = JSON.parse(output.trim());
  } catch {
    throw failure(plugin, "did not print JSON");
  }
  if (!isRecord(answer) || answer.apiVersion !== plugin.apiVersion || !isRecord(answer.status)) {
    throw failure(plugin, `did not print an ExecCredential of ${plugin.apiVersion} with a status`);
  }
  const { status } = answer;
  const [token, cert, key, expiry] = [
    "token",
    "clientCertificateData",
    "clientKeyData",
    "expirationTimestamp",
  ].map((field) => (typeof status[field] === "string" && status[field]) || undefined);
  if (!token && !(cert && key)) throw failure(plugin, "gave neither a token nor a certificate with its key");
  const expires = expiry ? Date.parse(expiry) : Infinity;
  if (Number.isNaN(expires)) throw failure(plugin, `gave a bad expirationTimestamp: ${firstLineOf(expiry)}`);
  return { credential: { token: token && checkedToken(token), cert, key }, expires };
}

export async function runExecPlugin(
  plugin: ExecPlugin,
  connection: Connection,
  signal: AbortSignal,
): Promise<ExpiringCredential> {
  return parseOutput(plugin, await outputOf(plugin, connection, signal));
}
