#!/usr/bin/env node
import { runCli } from "@keelson/cli";

await runCli(process.argv.slice(2));
