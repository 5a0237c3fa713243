import type { JSX } from "preact";
import { counted } from "../../../../src/values/units.ts";
import type { ExploredCube } from "../backend/protocol.ts";
import { Hint, Problem } from "../components/controls.tsx";
import { daysOf, scopeOf } from "../figures/scope.ts";
import { addressOf, view } from "../state/address.ts";
import { groupColumns } from "../state/columns.ts";
import { FilterBar } from "./filter-bar.tsx";
import { Frequency } from "./tabs/frequency.tsx";
import { Funnel } from "./tabs/funnel.tsx";
import { Overview } from "./tabs/overview.tsx";
import { RetentionTab } from "./tabs/retention.tsx";
import { Sql } from "./tabs/sql.tsx";
import { Storage } from "./tabs/storage.tsx";
import type { TabProps } from "./tabs/tab.ts";
import { Trend } from "./tabs/trend.tsx";

type Tab = [name: string, Contents: (props: TabProps) => JSX.Element];

/** Those that the cube has the columns for. */
function tabsOf({ cube, scope }: TabProps): Tab[] {
  const [hasTime, hasUsers] = [scope.time !== undefined, scope.counted !== undefined];
  const tabs: (Tab | false)[] = [
    ["Overview", Overview],
    hasTime && ["Trend", Trend],
    hasTime && hasUsers && ["Retention", RetentionTab],
    hasUsers && groupColumns(cube).length > 0 && ["Funnel", Funnel],
    hasUsers && ["Frequency", Frequency],
    ["SQL", Sql],
    ["Storage", Storage],
  ];
  return tabs.filter((tab) => tab !== false);
}

export function CubeScreen({ cube }: { cube: ExploredCube }): JSX.Element {
  const props = { cube, scope: scopeOf(cube, view.value) };
  const [tabs, held, { time }] = [tabsOf(props), daysOf(cube), props.scope];
  const { tab = "overview" } = view.value;
  const Contents = tabs.find(([name]) => name.toLowerCase() === tab)?.[1];
  const hasNoDays = time !== undefined && time.from > time.to && Contents !== Storage && Contents !== Sql;
  return (
    <>
      <div class="title">
        <h1>{cube.name}</h1>
        <span class="hint">{`${counted(cube.rows, "row")}${held ? `, ${held.from} to ${held.to}` : ""}`}</span>
      </div>
      <nav aria-label="Views">
        {tabs.map(([name, each]) => (
          <a
            key={name}
            href={addressOf({ ...view.value, tab: name.toLowerCase() })}
            aria-current={each === Contents && "page"}
          >
            {name}
          </a>
        ))}
      </nav>
      {Contents !== Storage && <FilterBar {...props} />}
      {!Contents && <Problem>This cube has no such view. Choose one above.</Problem>}
      {hasNoDays ? <Hint>No day of the cube lies between From and To.</Hint> : Contents && <Contents {...props} />}
    </>
  );
}
