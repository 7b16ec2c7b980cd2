export { simulateWorkloads, type WorkloadOptions, type WorkloadSimulator } from "./simulator.ts";
