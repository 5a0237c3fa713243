// Joins PostgreSQL's sessions to the threads.
import type { SystemCatalog } from "./catalog/catalog.ts";
import type { QueryHistory } from "./history/history.ts";
import type { Backend, QueryTarget } from "./postgres/backend.ts";
import type { QueryPool } from "./threads/pool.ts";

function cubesOf(pool: QueryPool, history: QueryHistory): QueryTarget {
  return {
    describe: (request, oids, signal) => pool.leastBusy().call("describe", { request, oids }, signal),
    async open(request, parameters, formats, signal) {
      const start = performance.now();
      const { opened, thread, id, close } = await pool.keep(signal, (thread, id) =>
        thread.call("openRows", { id, request, parameters, formats }, signal),
      );
      if (!request.explain) history.add(request.sql, performance.now() - start);
      return {
        ...opened,
        fetch: (count, formats, signal) =>
          thread.call("readRows", { id, version: request.version, count, formats }, signal),
        close: opened.first?.isLast ? () => {} : close,
      };
    },
  };
}

export function backendOf(pool: QueryPool, catalog: SystemCatalog, history: QueryHistory): Backend {
  return {
    cubes: cubesOf(pool, history),
    catalog,
    analyse: (sql, signal) => pool.leastBusy().call("analyse", sql, signal),
    newestVersion: (signal) => pool.leastBusy().call("newestVersion", undefined, signal),
  };
}
