// A box for any query, with its result, time and plan.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { cellText } from "../../../../../src/output/json.ts";
import { quoteName } from "../../../../../src/values/names.ts";
import { counted, formatCount } from "../../../../../src/values/units.ts";
import { backend } from "../../backend/backend.ts";
import type { Answer, ExploredCube } from "../../backend/protocol.ts";
import { Button, Card, Hint } from "../../components/controls.tsx";
import { Unanswered } from "../../components/figure-view.tsx";
import { DataTable } from "../../components/table.tsx";
import { countSql, rowsSql } from "../../figures/scope.ts";
import { downloadCsv, downloadRows } from "../../state/actions.ts";
import { change, view } from "../../state/address.ts";
import { groupColumns } from "../../state/columns.ts";
import { useJob } from "../../state/use-job.ts";
import type { TabProps } from "./tab.ts";

const SHOWN_ROWS = 500;
const NUMERIC = /^(integer|decimal|double|uint32)/;

interface Run extends Answer {
  milliseconds: number;
  version: number;
}

/** What has been typed and not yet run, and the cube and query that it was typed over. It outlives the tab. */
const typed = signal<{ over: string; text: string } | undefined>(undefined);

function firstQuery({ cube, scope }: TabProps): string {
  const key = scope.time
    ? `date_trunc('month', ${quoteName(scope.time.column)})::date as month`
    : groupColumns(cube).map(quoteName)[0];
  const from = `${countSql(scope)} as total\n${rowsSql(scope)}`;
  return key ? `select ${key}, ${from}\ngroup by 1\norder by 1` : `select ${from}`;
}

function Result({ cube, sql, run }: { cube: ExploredCube; sql: string; run: Run }): JSX.Element {
  const { columns, rows, isCut, plan, milliseconds, version } = run;
  const save = (): void =>
    isCut ? downloadCsv("result.csv", cube, { call: "query", sql }) : downloadRows("result.csv", run);
  const controls = (
    <>
      <span class="hint" role="status">
        {`${isCut ? "The first " : ""}${counted(rows.length, "row")} in ${formatCount(milliseconds)} ms`}
        {version !== cube.version && ". The store has changed since."}
      </span>
      <Button onClick={save}>Download CSV</Button>
    </>
  );
  const cells = rows.map((row) =>
    columns.map(({ name }) =>
      row[name] === null ? (
        <span key={name} class="hint">
          NULL
        </span>
      ) : (
        cellText(row[name])
      ),
    ),
  );
  return (
    <>
      <Card title="Result" controls={controls}>
        <DataTable
          headings={columns.map(({ name }) => name)}
          isNumeric={(i) => NUMERIC.test(columns[i].type)}
          rows={cells}
        />
      </Card>
      {plan && (
        <Card title="Plan">
          <pre class="plan">{plan}</pre>
        </Card>
      )}
    </>
  );
}

export function Sql(props: TabProps): JSX.Element {
  const { cube } = props;
  const sql = view.value.sql ?? firstQuery(props);
  const work = async (signal: AbortSignal): Promise<Run> => {
    const start = performance.now();
    const answer = await backend.answer(cube.store, { call: "preview", sql, limit: SHOWN_ROWS }, signal);
    return { milliseconds: performance.now() - start, ...answer, version: cube.version };
  };
  // The key has no version, so that only the user runs a query again.
  const [job, again] = useJob([cube.store, "Query", sql], "Query", work, { outlivesView: true });
  const outcome = job.outcome.value;
  const over = JSON.stringify([view.value.cube, view.value.sql]);
  const boxText = (): string => (typed.value?.over === over ? typed.value.text : sql);
  function run(): void {
    const next = boxText();
    if (next === sql && job.isRunning) return;
    typed.value = undefined;
    if (next === sql) again();
    else job.stop();
    change({ sql: next });
  }
  const controls = (
    <>
      <span class="hint">Ctrl+Enter</span>
      {job.isRunning && <Button onClick={job.stop}>Stop</Button>}
      <Button class="primary" onClick={run}>
        Run
      </Button>
    </>
  );
  return (
    <>
      <Card title="Query" controls={controls}>
        <textarea
          aria-label="SQL"
          rows={7}
          spellcheck={false}
          value={boxText()}
          onInput={(event) => (typed.value = { over, text: event.currentTarget.value })}
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run()}
        />
        {view.value.sql !== undefined && (
          <div class="controls">
            <Hint>Your own query runs as it is written, without the filters above.</Hint>
            <Button onClick={() => change({ sql: undefined })}>Start from the filters</Button>
          </div>
        )}
        <Hint>Columns: {cube.columns.map(({ name }) => name).join(", ")}</Hint>
      </Card>
      {outcome.status === "running" && <Hint>Running…</Hint>}
      {outcome.status === "done" && <Result {...{ cube, sql }} run={outcome.value} />}
      {(outcome.status === "failed" || outcome.status === "stopped") && <Unanswered {...{ outcome, again }} />}
    </>
  );
}
