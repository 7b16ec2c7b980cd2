import { clusterApp } from "./apps/cluster.ts";
import { databaseApp } from "./apps/database.ts";
import { helloApp } from "./apps/hello.ts";
import { patchApp } from "./apps/patch.ts";
import { overrideApp } from "./apps/resource-override.ts";
import { webappApp } from "./apps/webapp.ts";
import type { Exploration, ExploredApp } from "./exploration.ts";

const APPS: Record<string, ExploredApp> = {
  hello: helloApp,
  "resource-override": overrideApp,
  patch: patchApp,
  webapp: webappApp,
  database: databaseApp,
  cluster: clusterApp,
};

interface Entry extends Exploration {
  /** Such as `webapp/faults`. */
  name: string;
  app: ExploredApp;
}

/** The explorations with one of these names, or of an app with one. No names means all. */
export function findExplorations(names: readonly string[]): Entry[] {
  return Object.entries(APPS).flatMap(([appName, app]) =>
    Object.entries(app.explorations)
      .map(([part, exploration]) => ({ ...exploration, name: `${appName}/${part}`, app }))
      .filter(({ name }) => names.length === 0 || names.includes(appName) || names.includes(name)),
  );
}
