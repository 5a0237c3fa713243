// Who did one step, and also the next ones.
import type { JSX } from "preact";
import type { FunnelOptions, FunnelRow } from "../../../../../src/database/index.ts";
import { formatCount, formatSeconds } from "../../../../../src/values/units.ts";
import type { ExploredCube } from "../../backend/protocol.ts";
import { ConditionPicker } from "../../components/condition-picker.tsx";
import { Bar, Button, Card, FormField, Hint, percent, Select } from "../../components/controls.tsx";
import { FigureView, NO_IDS, Unanswered, UsersButton } from "../../components/figure-view.tsx";
import { DataTable, shortened } from "../../components/table.tsx";
import { funnelBreakdown, funnelFigure } from "../../figures/analyses.ts";
import { useFigure } from "../../figures/figure.ts";
import { conditionLabel, conditionSql, countSql, daysSql, filtersSql, valueLabel } from "../../figures/scope.ts";
import { topValues } from "../../figures/values.ts";
import { change, type FilterCondition, view } from "../../state/address.ts";
import { eventColumn, groupColumns, hasIds, keepsRows } from "../../state/columns.ts";
import { NOTHING, type TabProps } from "./tab.ts";

const FIRST_STEPS = 3;
const MOST_GROUPS = 50;
const WINDOWS = { "30m": "30 minutes", "1h": "an hour", "1d": "a day", "7d": "7 days", "30d": "30 days" };
const ORDERS = [
  ["any", "any order"],
  ["ordered", "in order"],
  ...Object.entries(WINDOWS).map(([within, text]) => [within, `in order, within ${text}`] as const),
] as const;

const stepLabel = (step: FilterCondition): string =>
  shortened(step.not || step.values.length === 0 ? conditionLabel(step) : step.values.map(valueLabel).join(", "));

const timeTaken = ({ step, medianSeconds }: FunnelRow): string =>
  step > 1 && typeof medianSeconds === "number" ? ` · median ${formatSeconds(medianSeconds)} from step 1` : "";

interface StepsProps {
  cube: ExploredCube;
  options: FunnelOptions;
  labels: string[];
}

function Steps({ cube, options, labels }: StepsProps): JSX.Element {
  const { steps, ordered, within, ...common } = options;
  const isListable = hasIds(cube, options.column as string);
  const usersButton = (step: number, users: number, dropped: boolean): JSX.Element => (
    <UsersButton
      cube={cube}
      file={`${dropped ? "dropped-before-" : ""}step-${step}.csv`}
      members={{ ...common, funnel: { steps, ordered, within, step, dropped } }}
      whom={`the users who ${dropped ? "dropped out before" : "reached"} step ${step}`}
      disabled={!isListable || users === 0}
    >
      {`${formatCount(users)} ${dropped ? "dropped out" : "reached it"}`}
    </UsersButton>
  );
  return (
    <FigureView cube={cube} figure={funnelFigure} input={{ ...options, by: undefined }}>
      {({ rows, note }) => (
        <>
          <ol class="funnel">
            {rows.map((row, i) => (
              <li key={i}>
                <div class="bar">
                  <Bar label={labels[i]} share={row.rate ?? 0}>
                    {percent(row.rate)}
                  </Bar>
                </div>
                <div class="hint">
                  {usersButton(row.step, row.users, false)}
                  {i > 0 && <> · {usersButton(row.step, rows[i - 1].users - row.users, true)}</>}
                  {i > 0 && ` · ${percent(row.stepRate)} of the step before${timeTaken(row)}`}
                </div>
              </li>
            ))}
          </ol>
          <Hint>{`${note} ${isListable ? "Choose a count to download its users." : NO_IDS}`}</Hint>
        </>
      )}
    </FigureView>
  );
}

const Groups = ({ cube, options, labels }: StepsProps): JSX.Element => (
  <FigureView cube={cube} figure={funnelBreakdown} input={options}>
    {(groups) => (
      <>
        <DataTable
          class="pinned"
          headings={[String(options.by), ...labels, "Median time"]}
          isNumeric={(column) => column > 0}
          rows={groups.slice(0, MOST_GROUPS).map(({ value, steps }) => {
            const seconds = steps.at(-1)?.medianSeconds;
            const counts = steps.map(({ users, rate }, i) => formatCount(users) + (i > 0 ? ` · ${percent(rate)}` : ""));
            return [valueLabel(value), ...counts, typeof seconds === "number" ? formatSeconds(seconds) : "–"];
          })}
        />
        <Hint>
          A user belongs to the group of their first step.
          {groups.length > MOST_GROUPS && ` These are the largest ${MOST_GROUPS} of ${formatCount(groups.length)}.`}
        </Hint>
      </>
    )}
  </FigureView>
);

export function Funnel({ cube, scope }: TabProps): JSX.Element {
  const column = eventColumn(cube) as string;
  // The suggested steps do not follow the filters, or they would change under the user's hands.
  const everything = { table: scope.table, filters: [] };
  const [job, again] = useFigure(cube, topValues, {
    scope: everything,
    column,
    rank: countSql(scope),
    limit: FIRST_STEPS,
  });
  const outcome = job.outcome.value;
  const suggested =
    outcome.status === "done" ? outcome.value.value.map(({ value }) => ({ column, values: [value] })) : [];
  const knowsOrder = keepsRows(cube) && scope.time !== undefined;
  const { steps = suggested, order = knowsOrder ? "ordered" : "any", by } = view.value;
  const options: FunnelOptions = {
    ...{ cube: cube.name, column: scope.counted, where: filtersSql(scope, daysSql(scope)), by },
    steps: steps.map((step) => conditionSql(step) ?? "true"),
    ordered: order !== "any",
    within: order === "any" || order === "ordered" ? undefined : order,
  };
  const shown = { cube, options, labels: steps.map(stepLabel) };
  const controls = (
    <>
      <Select
        label="Steps count"
        options={ORDERS.slice(0, knowsOrder ? undefined : scope.time ? 2 : 1)}
        value={order}
        onChange={(order) => change({ order })}
      />
      <Select
        label="Break down by"
        options={[NOTHING, ...groupColumns(cube)]}
        value={by}
        onChange={(by) => change({ by })}
      />
    </>
  );
  return (
    <>
      <Card title="Funnel" controls={controls}>
        <div class="controls">
          {steps.map((step, i) => (
            <FormField key={i} label={`${i + 1}.`}>
              <ConditionPicker
                {...{ cube, scope }}
                label={`Step ${i + 1}`}
                condition={step}
                onChange={(condition) => change({ steps: steps.with(i, condition) })}
                onRemove={() => change({ steps: steps.toSpliced(i, 1) })}
              />
            </FormField>
          ))}
          <Button onClick={() => change({ steps: [...steps, { column: steps.at(-1)?.column ?? column, values: [] }] })}>
            Add a step
          </Button>
        </div>
        {!keepsRows(cube) && <Hint>This cube has no row table, so it has no window and no time to convert.</Hint>}
        {steps.length > 0 ? (
          <Steps {...shown} />
        ) : view.value.steps || outcome.status === "done" ? (
          <Hint>Add a step to begin.</Hint>
        ) : job.isRunning ? (
          <Hint>Loading…</Hint>
        ) : (
          <Unanswered {...{ outcome, again }} />
        )}
      </Card>
      {steps.length > 0 && by !== undefined && (
        <Card title="Breakdown">
          <Groups {...shown} />
        </Card>
      )}
    </>
  );
}
