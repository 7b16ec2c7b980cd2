import {
  CONTROLLER,
  CONTROLLER_TEST,
  EXPLORER_TEST,
  MAIN,
  operatorModule,
  resourceModule,
} from "./sources.ts";

/** The text of each file of a new project, by path. `origin` is the dependency spec of `keelson`. */
export function projectFiles(name: string, origin: string): Record<string, string> {
  const group = `${name}.example.com`;
  return {
    "package.json": json(packageFile(name, origin)),
    "tsconfig.json": json(TSCONFIG),
    ".gitignore": "node_modules\ndist\n",
    "README.md": readme(name),
    "examples/greeting.yaml": sample(group),
    "src/greeting.ts": resourceModule(group),
    "src/controller.ts": CONTROLLER,
    "src/operator.ts": operatorModule(name),
    "src/main.ts": MAIN,
    "test/controller.test.ts": CONTROLLER_TEST,
    "test/explorer.test.ts": EXPLORER_TEST,
  };
}

function json(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

function packageFile(name: string, origin: string): object {
  return {
    name,
    private: true,
    type: "module",
    scripts: {
      dev: "keelson dev",
      test: 'node --test "test/**/*.test.ts"',
      typecheck: "tsc",
      build: "keelson build",
      image: "keelson image",
      manifests: "node src/main.ts manifests",
    },
    dependencies: { keelson: origin, zod: "^4.6.7" },
    devDependencies: { "@types/node": "^22.20.8", typescript: "~6.0.3" },
    engines: { node: ">=22.19" },
  };
}

const TSCONFIG = {
  compilerOptions: {
    target: "es2024",
    lib: ["es2024", "esnext.disposable", "esnext.iterator"],
    module: "nodenext",
    types: ["node"],
    strict: true,
    noUncheckedIndexedAccess: true,
    erasableSyntaxOnly: true,
    verbatimModuleSyntax: true,
    allowImportingTsExtensions: true,
    noEmit: true,
    skipLibCheck: true,
  },
  include: ["src", "test"],
};

function sample(group: string): string {
  return `apiVersion: ${group}/v1
kind: Greeting
metadata:
  name: ada
spec:
  name: Ada
`;
}

function readme(name: string): string {
  return `# ${name}

A Kubernetes operator, built with Keelson, that keeps a ConfigMap for each Greeting. It needs Node 22.19 or newer.

\`\`\`sh
npm install
npm test      # the first run downloads etcd and Kubernetes
npm run dev   # runs on a local control plane, and reloads when you save
\`\`\`

Neither touches your kubeconfig. Paste the lines that \`dev\` prints into another terminal, then:

\`\`\`sh
kubectl apply -f examples/greeting.yaml
kubectl wait --for=condition=Ready greeting/ada
kubectl get configmap ada -o yaml
\`\`\`

| File | Holds |
| --- | --- |
| \`src/greeting.ts\` | The resource. Change its group to a domain of yours before you deploy |
| \`src/controller.ts\` | The reconciler, and the kinds that give its RBAC rules |
| \`src/operator.ts\` | The operator's name and controllers |
| \`test/controller.test.ts\` | One reconcile, with no cluster |
| \`test/explorer.test.ts\` | Crashes, lost responses, stale caches and edits of each field, on a real API server |

Node runs the TypeScript without checking it; \`npm run typecheck\` does that.

## Deploy

\`\`\`sh
IMAGE=$(npm run --silent image -- --tag registry.example.com/${name}:0.1.0 --push)
npm run --silent manifests -- --image "$IMAGE" | kubectl apply -f -
kubectl rollout status --namespace ${name}-system deployment/${name}
\`\`\`

This needs no Docker, only a login to the registry. \`IMAGE\` includes the digest, so the same lines roll out a change.

\`\`\`sh
node src/main.ts plan               # before a rollout: what this code would change in the cluster
node src/main.ts why greeting/ada   # what an object waits for, and what its reconciles did
node src/main.ts uninstall          # keeps the CRD and its objects, which "kubectl delete -f" would not
\`\`\`
`;
}
