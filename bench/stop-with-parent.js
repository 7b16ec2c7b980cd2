// Plain JavaScript: a TypeScript preload would add Node's type stripper to the memory being measured.
process.once("disconnect", () => process.kill(process.pid, "SIGTERM"));
process.channel?.unref();
