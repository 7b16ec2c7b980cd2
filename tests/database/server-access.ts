import { Client } from "pg";

/** Opens a session that the server may end at any time. */
export async function logIn(url: string): Promise<Client> {
  // The driver's own reader leaves some escapes in a database's name.
  const { hostname: host, port, username, password, pathname } = new URL(url);
  const client = new Client({
    host,
    port: Number(port),
    ssl: false,
    user: decodeURIComponent(username),
    password: decodeURIComponent(password),
    database: decodeURIComponent(pathname.slice(1)),
  });
  client.on("error", () => {});
  await client.connect();
  return client;
}

/** Runs one statement in a session of its own. */
export async function sql<Row extends object = Record<string, unknown>>(
  url: string,
  text: string,
  values?: unknown[],
): Promise<Row[]> {
  const client = await logIn(url);
  try {
    return (await client.query<Row>(text, values)).rows;
  } finally {
    await client.end();
  }
}

export function withParts(
  url: string,
  parts: Partial<Pick<URL, "hostname" | "port" | "username" | "password" | "pathname" | "search">>,
): string {
  return Object.assign(new URL(url), parts).href;
}
