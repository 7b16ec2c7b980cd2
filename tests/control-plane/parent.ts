import { startControlPlane } from "@keelson/control-plane";

const plane = await startControlPlane(JSON.parse(process.argv[2] ?? "{}"));
console.log(JSON.stringify(plane));
