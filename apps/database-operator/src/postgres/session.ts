import { messageOf, ReconcileError } from "@keelson/operator";
import { Client, DatabaseError } from "pg";
import { failure, type Reason } from "./failure.ts";
import { parseServerUrl, type ServerUrl } from "./server-url.ts";
import { type Transport, transportsFor } from "./tls.ts";

const CONNECT_TIMEOUT_SECONDS = 10;
const STATEMENT_TIMEOUT_MS = 30_000;

export type Session = Pick<Client, "query">;

/** Runs `work` on a connection of its own, which `signal` cuts. Every failure has a reason and holds no secret. */
export async function withSession(
  adminUrl: string,
  signal: AbortSignal,
  work: (session: Session) => Promise<void>,
): Promise<void> {
  const server = parseServerUrl(adminUrl);
  const { first, fallback } = await transportsFor(server);
  let client = newClient(server, first);
  const cut = (): void => void client.connection.stream.destroy();
  signal.throwIfAborted();
  signal.addEventListener("abort", cut);
  try {
    await connect(client, server).catch((error: unknown) => {
      if (fallback === undefined || signal.aborted || !refusesTransport(error)) throw error;
      cut();
      client = newClient(server, fallback);
      return connect(client, server).catch((second: unknown) => {
        // A wrong password says more than the refusal of the other transport does.
        throw sqlStateOf(error) === "28P01" ? error : second;
      });
    });
    await work(client);
  } catch (error) {
    signal.throwIfAborted();
    throw explain(error, server);
  } finally {
    signal.removeEventListener("abort", cut);
    // Says goodbye, but does not wait for a server that may have gone silent.
    void client.end();
    cut();
  }
}

/** The driver fills any empty setting from PG* variables or ~/.pgpass, so none is left empty. */
function newClient(server: ServerUrl, ssl: Transport): BindingClient {
  const { host, port, user, database, parameters } = server;
  const settings = {
    host,
    port,
    user,
    database,
    password: (): string => {
      requireBinding(client, server);
      if (!server.password)
        throw failure("AuthenticationFailed", `${server.identity} wants a password, and the URL has none`);
      return server.password;
    },
    ssl,
    sslnegotiation: "postgres" as const,
    enableChannelBinding: parameters.get("channel_binding") !== "disable",
    replication: "false",
    client_encoding: "UTF8",
    application_name: parameters.get("application_name") ?? "keelson-database-operator",
    // Nothing that another user has put in a schema can stand in for a built-in function.
    options: `${parameters.get("options") ?? ""} -c search_path=pg_catalog`,
    connectionTimeoutMillis: 1000 * (Number(parameters.get("connect_timeout")) || CONNECT_TIMEOUT_SECONDS),
    statement_timeout: STATEMENT_TIMEOUT_MS,
    query_timeout: STATEMENT_TIMEOUT_MS + 5000,
  };
  const client: BindingClient = new BindingClient(settings);
  return client;
}

/** Remembers whether the server offered channel binding, which the driver uses but cannot insist on. */
class BindingClient extends Client {
  isBindingOffered = false;

  constructor(settings: ConstructorParameters<typeof Client>[0]) {
    super(settings);
    // A lost connection also fails the query in flight, or the next one.
    this.on("error", () => {});
    this.connection.on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
      this.isBindingOffered = Boolean(this.ssl) && mechanisms.includes("SCRAM-SHA-256-PLUS");
    });
  }
}

async function connect(client: BindingClient, server: ServerUrl): Promise<void> {
  await client.connect();
  requireBinding(client, server);
}

function requireBinding(client: BindingClient, server: ServerUrl): void {
  if (server.parameters.get("channel_binding") === "require" && !client.isBindingOffered)
    throw failure(
      "AuthenticationFailed",
      `${server.identity} offers no channel binding, which the URL requires`,
    );
}

function refusesTransport(error: unknown): boolean {
  return sqlStateOf(error)?.startsWith("28") ?? messageOf(error).includes("does not support SSL");
}

function sqlStateOf(error: unknown): string | undefined {
  return error instanceof DatabaseError ? error.code : undefined;
}

/** By SQLSTATE, or its class. */
const EXPLANATIONS: readonly [RegExp, Reason, string][] = [
  [/^28/, "AuthenticationFailed", "refused the administrator's login"],
  [/^42501/, "InsufficientPrivilege", "needs an administrator with CREATEDB and CREATEROLE"],
  [/^3D000/, "InvalidServerUrl", "lacks a database"],
  [/^2BP01/, "RoleInUse", "keeps the role until what it has in other databases is dropped or reassigned"],
  [/^(08|57P|53300)/, "ServerUnreachable", "is not taking connections"],
];

function explain(error: unknown, server: ServerUrl): Error {
  if (error instanceof ReconcileError) return error;
  const state = sqlStateOf(error);
  const [, reason, problem] =
    state === undefined
      ? ([undefined, "ServerUnreachable", "cannot be reached"] as const)
      : (EXPLANATIONS.find(([pattern]) => pattern.test(state)) ??
        ([undefined, "ServerError", "reported an error"] as const));
  // A host with several addresses fails with one error for each, and no message of its own.
  const detail = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  const scrubbed = server.password ? detail.replaceAll(server.password, "[redacted]") : detail;
  return failure(reason, `PostgreSQL at ${server.identity} ${problem}: ${scrubbed}`);
}
