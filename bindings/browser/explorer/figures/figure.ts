// A figure is a function from plain data to an answer. Its job runs once for that data and a version of the store.
import { backend } from "../backend/backend.ts";
import type { Answer, Cell, ExploredCube, PageQuestion } from "../backend/protocol.ts";
import type { Job } from "../state/jobs.ts";
import { useJob } from "../state/use-job.ts";

export interface Asker {
  ask<Row>(question: PageQuestion): Promise<Answer<Row>>;
  /** Each row as a list. */
  rows(sql: string): Promise<Cell[][]>;
}

export interface Figure<Input, Value> {
  /** No two figures have the same. */
  label: string;
  load(asker: Asker, input: Input): Promise<Value>;
}

export interface Loaded<Value> {
  value: Value;
  statements: string[];
}

function askerOf(store: string, signal: AbortSignal, statements: string[]): Asker {
  async function ask<Row>(question: PageQuestion): Promise<Answer<Row>> {
    const answer = await backend.answer(store, question, signal);
    statements.push(...("sql" in question ? [question.sql] : answer.sql ? [answer.sql] : []));
    return answer as Answer<Row>;
  }
  async function rows(sql: string): Promise<Cell[][]> {
    const { columns, rows } = await ask<Record<string, Cell>>({ call: "query", sql });
    return rows.map((row) => columns.map(({ name }) => row[name]));
  }
  return { ask, rows };
}

export function useFigure<Input, Value>(
  { store, version }: ExploredCube,
  { label, load }: Figure<Input, Value>,
  input: Input,
): [job: Job<Loaded<Value>>, again: () => void] {
  return useJob([store, version, label, input], label, async (signal) => {
    const statements: string[] = [];
    return { value: await load(askerOf(store, signal, statements), input), statements };
  });
}
