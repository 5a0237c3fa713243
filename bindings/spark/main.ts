// What triecube_spark.py starts: `coordinate <socket> <cores> <arguments of build>` once, and `work` on executors.
const [role, ...args] = process.argv.slice(2);
if (role === "work") process.exitCode = await (await import("./work.ts")).work();
else await (await import("./coordinate.ts")).coordinate(args);
