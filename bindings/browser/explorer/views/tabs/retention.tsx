// The cohort triangle as a heat map.
import type { JSX } from "preact";
import { periodLabel } from "../../../../../src/analysis/periods.ts";
import { formatCount } from "../../../../../src/values/units.ts";
import type { ExploredCube } from "../../backend/protocol.ts";
import { ConditionPicker } from "../../components/condition-picker.tsx";
import { Button, Card, FormField, Hint, percent, Select } from "../../components/controls.tsx";
import { FigureView, NO_IDS, UsersButton } from "../../components/figure-view.tsx";
import { DataTable } from "../../components/table.tsx";
import { type Cohort, type RetentionInput, retentionFigure } from "../../figures/analyses.ts";
import { fittingPeriod, PERIODS } from "../../figures/periods.ts";
import { conditionSql, type Days, daysOf, filtersSql } from "../../figures/scope.ts";
import { change, view } from "../../state/address.ts";
import { eventColumn, hasIds } from "../../state/columns.ts";
import type { TabProps } from "./tab.ts";

const COHORTS_A_PAGE = 31;

interface TriangleProps {
  cube: ExploredCube;
  options: RetentionInput["options"];
  cohorts: Cohort[];
}

function HeatMap({ cube, options, cohorts }: TriangleProps): JSX.Element {
  const { period, start, activity, ...common } = options;
  const isListable = hasIds(cube, options.column as string);
  // Where any row starts a cohort, its own period is always 100%, which would wash out the rest.
  const washedOut = start === activity ? 1 : 0;
  const rates = cohorts.flatMap(({ size, cells }) => cells.slice(washedOut).map(({ users }) => users / size));
  const strongest = rates.reduce((a, b) => Math.max(a, b), 0) || 1;
  const usersButton = (cohort: string, users: number, text: string, offset?: number): JSX.Element => (
    <UsersButton
      cube={cube}
      file={`cohort-${cohort}${offset === undefined ? "" : `-plus-${offset}`}.csv`}
      members={{ ...common, retention: { period, start, activity, cohort, offset } }}
      whom={`the ${formatCount(users)} users of ${cohort}${offset === undefined ? "" : ` at +${offset}`}`}
      disabled={!isListable || users === 0}
    >
      {text}
    </UsersButton>
  );
  const rows = cohorts.map(({ start: cohort, size, cells }) => [
    cohort,
    usersButton(cohort, size, formatCount(size)),
    ...cells.map(({ users, isPartial }, offset) => {
      const text = (view.value.show === "count" ? formatCount(users) : percent(users / size)) + (isPartial ? "*" : "");
      return (
        <div
          key={offset}
          class={isPartial ? "heat partial" : "heat"}
          style={{ "--heat": String(offset < washedOut ? 0 : users / size / strongest) }}
        >
          {usersButton(cohort, users, text, offset)}
        </div>
      );
    }),
  ]);
  const offsets = cohorts[0].cells.map((_, offset) => `+${offset}`);
  return (
    <>
      <DataTable
        class="triangle pinned"
        headings={["Cohort", "Size", ...offsets]}
        isNumeric={(column) => column > 0}
        rows={rows}
      />
      <Hint>
        {cohorts.some(({ cells }) => cells.some(({ isPartial }) => isPartial)) && `* marks a partial ${period}. `}
        {isListable ? "Choose a figure to download its users." : NO_IDS}
      </Hint>
    </>
  );
}

function Triangle({ cube, options, cohorts }: TriangleProps): JSX.Element {
  if (cohorts.length === 0) return <Hint>No cohort starts in these dates.</Hint>;
  const { period, from, start } = options;
  const first = Math.max(
    0,
    cohorts.findIndex((cohort) => cohort.start === view.value.cohort),
  );
  const end = Math.min(first + COHORTS_A_PAGE, cohorts.length);
  const turnTo = (index: number): void => change({ cohort: cohorts[Math.max(0, index)].start });
  const widenedTo = periodLabel(from, period);
  return (
    <>
      <Hint>
        {`Each row is those who first ${start ? "met the start" : "had a row"} in a ${period}, and how many of them came back in each ${period} from then on.`}
        {widenedTo < from &&
          from > (daysOf(cube) as Days).from &&
          ` Cohorts are whole ${period}s, so they count from ${widenedTo}, although From is ${from}.`}
      </Hint>
      {end - first < cohorts.length && (
        <div class="controls">
          <Button disabled={first === 0} onClick={() => turnTo(first - COHORTS_A_PAGE)}>
            Earlier
          </Button>
          <Button disabled={end === cohorts.length} onClick={() => turnTo(end)}>
            Later
          </Button>
          <Hint>{`Cohorts ${first + 1} to ${end} of ${cohorts.length}`}</Hint>
        </div>
      )}
      <HeatMap {...{ cube, options }} cohorts={cohorts.slice(first, end)} />
    </>
  );
}

export function RetentionTab({ cube, scope }: TabProps): JSX.Element {
  const { from, to } = scope.time as Days;
  const { period = fittingPeriod({ from, to }), show = "share", start, activity } = view.value;
  const options = {
    ...{ cube: cube.name, column: scope.counted, where: filtersSql(scope), from, to, period },
    ...{ start: conditionSql(start), activity: conditionSql(activity) },
  };
  const column = eventColumn(cube);
  const picker = (label: string, part: "start" | "activity"): JSX.Element | false =>
    column !== undefined && (
      <FormField label={label}>
        <ConditionPicker
          {...{ cube, scope, label }}
          condition={view.value[part] ?? { column, values: [] }}
          onChange={(condition) => change({ [part]: condition })}
          onRemove={view.value[part] && (() => change({ [part]: undefined }))}
        />
      </FormField>
    );
  const controls = (
    <>
      <Select
        label="Period"
        options={PERIODS}
        value={period}
        onChange={(period) => change({ period, cohort: undefined })}
      />
      <Select label="Show" options={["share", "count"] as const} value={show} onChange={(show) => change({ show })} />
    </>
  );
  return (
    <Card title="Retention" controls={controls}>
      <div class="controls">
        {picker("Start", "start")}
        {picker("Come back", "activity")}
      </div>
      <FigureView cube={cube} figure={retentionFigure} input={{ options, firstDay: (daysOf(cube) as Days).from }}>
        {(cohorts) => <Triangle {...{ cube, options, cohorts }} />}
      </FigureView>
    </Card>
  );
}
