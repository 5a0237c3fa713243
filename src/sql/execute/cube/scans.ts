// The operators that read a cube.

import { toRowFilters } from "../../../cube/rows/push-down.ts";
import type { RowFilter, RowRequest } from "../../../cube/rows/request.ts";
import type { AggregateResult } from "../../../cube/scan/request.ts";
import { resultVector } from "../../../cube/scan/result-columns.ts";
import { canFail } from "../../../expression/tree.ts";
import type { Value } from "../../../values/types.ts";
import { noteRequest } from "../indexes/lasting-filters.ts";
import type { Execution, Operator } from "../operator.ts";
import { batchOf, inBatches, planColumns } from "../streaming.ts";
import { batchesOf } from "./batches.ts";
import { type CubeExecution, type CubeRead, refusalOf, tableOf } from "./context.ts";
import { outcomesOf } from "./id-tests.ts";
import type { CuboidScanNode, LookupScanNode, RowScanNode } from "./nodes.ts";
import { requestOfScan, scanBatches } from "./scan-batches.ts";

export function cuboidScanOperator(node: CuboidScanNode, context: CubeExecution): Operator {
  const { execution } = context;
  const columns = [...planColumns(node.keys), ...node.aggregates];
  return {
    columns,
    async *batches() {
      const request = {
        filters: node.filters,
        keys: node.keys.map(({ expression }) => expression),
        aggregates: node.aggregates.map(({ aggregate, filters }) => ({ ...aggregate, filters })),
        inParts: true,
      };
      let read: AggregateResult["rest"] = () => tableOf(context, node).aggregate(request, execution.checkpoint);
      let cubeRead: CubeRead | undefined;
      while (read) {
        const reading: Promise<AggregateResult> = execution.checkpoint.race(read());
        const { parts, report, rest } = await reading.catch((error) => Promise.reject(refusalOf(error, node)));
        if (cubeRead) Object.assign(cubeRead, report);
        else {
          cubeRead = { cube: node.cube, ...report };
          context.onRead?.(node, cubeRead);
        }
        // Taken out of the list, a part is let go before the next is read.
        for (const part of parts.splice(0)) {
          yield* inBatches(part.length, execution, (start, end, scratch) => {
            const vectors = columns.map(({ type }, i) => resultVector(part.columns[i], type, start, end, scratch));
            return batchOf(columns, vectors, end - start);
          });
        }
        read = rest;
      }
    },
  };
}

/** What a node asks of the row table, once its tests of ids are worked out. */
async function resolveRequest(node: RowScanNode, context: CubeExecution): Promise<RowRequest> {
  const hinted = toRowFilters(
    tableOf(context, node).schema,
    node.hints.filter((hint) => !canFail(hint)),
  ).filters;
  const filters: RowFilter[] = [...node.filters, ...hinted];
  for (const { column, test, wanted, nullIsFalse } of node.idFilters) {
    const { ids, inside, outside, ofNull } = await outcomesOf(test, { ...node, column }, context);
    const passes = (outcome: Value): boolean => (nullIsFalse ? (outcome ?? false) : outcome) === wanted;
    const listed = passes(inside) === passes(outside) ? new Uint32Array() : ids.toArray();
    if (listed.length > 0)
      filters.push({ kind: "ids", column, ids: listed, not: passes(outside), nulls: passes(ofNull) });
    else filters.push({ kind: "idRange", column, from: passes(ofNull) ? -1 : 0, to: passes(outside) ? 2 ** 32 : 0 });
  }
  if (node.contenders) filters.push(node.contenders);
  const request = requestOfScan({ ...node, filters });
  // A thread's piece of a scan was noted with the whole.
  if ("askedBefore" in node) return request;
  const noting = noteRequest(tableOf(context, node).rows, request);
  return { ...request, askedBefore: await context.execution.checkpoint.race(noting) };
}

/** Splitting a scan needs its request as well as running it does. */
const requests = new WeakMap<Execution, Map<RowScanNode, Promise<RowRequest>>>();

export function rowRequestOf(node: RowScanNode, context: CubeExecution): Promise<RowRequest> {
  const known = requests.get(context.execution) ?? new Map<RowScanNode, Promise<RowRequest>>();
  const request = known.get(node) ?? resolveRequest(node, context);
  requests.set(context.execution, known.set(node, request));
  return request;
}

export function rowScanOperator(node: RowScanNode, context: CubeExecution): Operator {
  const { columns } = node;
  return {
    columns,
    async *batches() {
      const request = await rowRequestOf(node, context);
      try {
        yield* scanBatches(node, tableOf(context, node).rows, request, context.execution);
      } catch (error) {
        throw refusalOf(error, node, true);
      }
    },
  };
}

export function lookupScanOperator(node: LookupScanNode, context: CubeExecution): Operator {
  return {
    columns: node.columns,
    async *batches() {
      const vectors = await context.execution.checkpoint.race(tableOf(context, node).lookup(node.lookup));
      const table = { length: vectors[0].values.length, columns: vectors.map(({ values }) => values) };
      yield* batchesOf(node.columns, table, context.execution);
    },
  };
}
