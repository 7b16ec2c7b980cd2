import { setFlagsFromString } from "node:v8";
import { runOperator } from "@keelson/operator";
import { operator } from "./operator.ts";

// Rendering leaves much garbage, and V8 would let the heap reach several times what is live before collecting it.
setFlagsFromString("--heap-growing-percent=30");

await runOperator(operator);
