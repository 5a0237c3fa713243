// How often users act.
import type { JSX } from "preact";
import { counted, formatCount } from "../../../../../src/values/units.ts";
import { Bar, Card, Hint, percent, Select } from "../../components/controls.tsx";
import { FigureView } from "../../components/figure-view.tsx";
import { type Bucket, frequency } from "../../figures/frequency.ts";
import { change, view } from "../../state/address.ts";
import { keepsRows } from "../../state/columns.ts";
import type { TabProps } from "./tab.ts";

const TIMES = [
  ["rows", "rows"],
  ["days", "active days"],
] as const;

function Histogram({ buckets, unit }: { buckets: Bucket[]; unit: string }): JSX.Element {
  if (buckets.length === 0) return <Hint>No rows match.</Hint>;
  const total = buckets.reduce((sum, { users }) => sum + users, 0);
  const largest = Math.max(...buckets.map(({ users }) => users));
  return (
    <ol class="histogram">
      {buckets.map(({ least, most, users }) => (
        <li key={least} class="bar">
          <Bar label={`${least < most ? `${formatCount(least)}–` : ""}${counted(most, unit)}`} share={users / largest}>
            {`${formatCount(users)} · ${percent(users / total)}`}
          </Bar>
        </li>
      ))}
    </ol>
  );
}

export function Frequency({ cube, scope }: TabProps): JSX.Element {
  if (!keepsRows(cube)) {
    return (
      <Card title="Frequency">
        <Hint>
          This view counts each user's rows, and {cube.published ? "this copy was published" : "some days were built"}{" "}
          without them.
        </Hint>
      </Card>
    );
  }
  const times = scope.time ? (view.value.times ?? "days") : "rows";
  const unit = times === "days" ? "day" : "row";
  return (
    <Card
      title="Frequency"
      controls={
        scope.time && (
          <Select label="Count each user's" options={TIMES} value={times} onChange={(times) => change({ times })} />
        )
      }
    >
      <Hint>{`How many ${scope.counted} values have each number of ${times === "days" ? "active days" : "rows"}. Add a filter to count one kind of event.`}</Hint>
      <FigureView cube={cube} figure={frequency} input={{ scope, counted: scope.counted as string, times }}>
        {(buckets) => <Histogram {...{ buckets, unit }} />}
      </FigureView>
    </Card>
  );
}
