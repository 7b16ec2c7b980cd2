import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { type Postgres, startPostgres } from "./postgres.ts";
import { type Demo, showCommand, type Stage } from "./stage.ts";

const CLASS = `apiVersion: database.keelson.dev/v1
kind: DatabaseClass
metadata:
  name: standard
  annotations:
    resourceclass.crossplane.io/is-default-class: "true"
spec:
  serverSecretRef: {namespace: default, name: postgres}`;

function claim(name: string): string {
  return `apiVersion: database.keelson.dev/v1
kind: DatabaseClaim
metadata:
  name: ${name}
spec: {}`;
}

async function urlOf(stage: Stage, name: string): Promise<URL> {
  await stage.waitFor(`databaseclaim/${name}`, "condition=Ready");
  return new URL(await stage.read(["get", "secret", name, "-o", "go-template={{.data.url | base64decode}}"]));
}

/** Shows a statement and its result. `label` stands for the URL, which holds a password. */
async function psql(postgres: Postgres, label: string, url: URL, statement: string): Promise<void> {
  showCommand(["psql", label, "-c", statement]);
  const { stdout } = await promisify(execFile)(postgres.psql, ["-Xwq", "-c", statement], {
    env: {
      PGHOST: url.hostname,
      PGPORT: url.port,
      PGUSER: url.username,
      PGPASSWORD: url.password,
      PGDATABASE: url.pathname.slice(1),
      PGSSLMODE: "disable",
    },
  });
  console.log(stdout.trimEnd());
}

async function showRefusal(attempt: Promise<void>, expected: RegExp): Promise<void> {
  const output = await attempt.then(
    () => "It succeeded",
    (error: unknown) => String(error),
  );
  const line = output.split("\n").find((text) => expected.test(text));
  if (!line) throw new Error(`The server should have refused the login. ${output}`);
  console.log(line);
}

export const database: Demo = {
  app: "database-operator",
  async play(stage) {
    stage.say("Starting a local PostgreSQL. The first run installs it with micromamba.");
    const postgres = await startPostgres();
    stage.onClose(() => postgres.stop());

    stage.say("Describe the server in a default class. Its administrator is not a superuser.");
    const createSecret = ["create", "secret", "generic", "postgres", "--from-literal"];
    showCommand(["kubectl", ...createSecret, "url=ADMIN_URL"]);
    console.log((await stage.read([...createSecret, `url=${postgres.limitedUrl}`])).trimEnd());
    await stage.kubectl(["apply", "-f", "-"], CLASS);

    stage.say("Two teams ask for a database. Each gets a Secret that logs in.");
    await stage.kubectl(["apply", "-f", "-"], `${claim("orders")}\n---\n${claim("billing")}`);
    const orders = await urlOf(stage, "orders");
    const billing = await urlOf(stage, "billing");
    await stage.kubectl(["get", "databaseclaims"]);
    await psql(postgres, "ORDERS_URL", orders, "CREATE TABLE items AS SELECT 42 AS stock; TABLE items");

    stage.say("One team cannot enter the other's database.");
    billing.pathname = orders.pathname;
    await showRefusal(
      psql(postgres, "ORDERS_URL_WITH_BILLING_LOGIN", billing, "TABLE items"),
      /permission denied/,
    );

    stage.say("Delete a claim. Its login stops working, and its database is kept as Released.");
    const record = await stage.read([
      "get",
      "databaseclaim",
      "orders",
      "-o",
      "jsonpath={.spec.resourceRef.name}",
    ]);
    await stage.kubectl(["delete", "databaseclaim", "orders"]);
    await stage.waitFor(`database/${record}`, "jsonpath={.status.bindingPhase}=Released");
    await stage.kubectl(["get", "databases"]);
    await showRefusal(psql(postgres, "ORDERS_URL", orders, "TABLE items"), /authentication failed/);
    await psql(
      postgres,
      "ORDERS_URL_WITH_ADMIN_LOGIN",
      new URL(orders.pathname, postgres.limitedUrl),
      "TABLE items",
    );
  },
};
