// Answers in the shapes that `triecube serve` gives them, so that the page has one way to read them.
import type { Database, ResultRow } from "../../../../src/database/index.ts";
import { CsvWriter } from "../../../../src/output/csv.ts";
import { toJson } from "../../../../src/output/json.ts";
import { csvPieces } from "../../../../src/output/text-formats.ts";
import type { Answer, CsvRequest, PageQuestion } from "../backend/protocol.ts";

async function preview(db: Database, sql: string, limit: number, signal: AbortSignal): Promise<Answer<ResultRow>> {
  const result: Answer<ResultRow> = { columns: [], rows: [], plan: (await db.plan(sql)).text };
  const start = performance.now();
  for await (const { columns, rows } of db.batches(sql, [], { signal })) {
    result.columns = columns;
    result.isCut = result.rows.length + rows.length > limit;
    result.rows.push(...rows.slice(0, limit - result.rows.length));
    if (result.isCut) break;
  }
  return { ...result, milliseconds: performance.now() - start };
}

function run(db: Database, question: PageQuestion, signal: AbortSignal): Promise<object> {
  switch (question.call) {
    case "query":
      return db.query(question.sql, [], { signal });
    case "preview":
      return preview(db, question.sql, question.limit, signal);
    case "retention":
      return db.retention({ ...question.options, signal });
    case "funnel":
      return db.funnel({ ...question.options, signal });
  }
}

export async function answer(db: Database, question: PageQuestion, signal: AbortSignal): Promise<Answer> {
  return JSON.parse(toJson(await run(db, question, signal)));
}

async function membersCsv(db: Database, options: Parameters<Database["members"]>[0]) {
  const { columns, batches } = await db.members(options);
  return csvPieces(columns, batches(), new CsvWriter(false));
}

/** CSV that is safe to open in a spreadsheet. */
export async function csv(db: Database, request: CsvRequest, signal: AbortSignal): Promise<Blob> {
  const pieces =
    request.call === "query"
      ? db.export(request.sql, [], { format: "csv", signal })
      : await membersCsv(db, { ...request.options, signal });
  // The browser may keep blobs on disk, where it could not keep the text.
  const parts: Blob[] = [];
  for await (const piece of pieces) {
    signal.throwIfAborted();
    parts.push(new Blob([piece as BlobPart]));
  }
  return new Blob(parts, { type: "text/csv" });
}
