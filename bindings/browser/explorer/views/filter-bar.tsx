// The counted column, the dates and the filters, which every tab shares.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ConditionPanel, ConditionPicker } from "../components/condition-picker.tsx";
import { Button, FormField, Select } from "../components/controls.tsx";
import { daysOf } from "../figures/scope.ts";
import { change, type FilterCondition, view } from "../state/address.ts";
import { countableColumns, filterColumns } from "../state/columns.ts";
import type { TabProps } from "./tabs/tab.ts";

const setFilters = (filters: FilterCondition[]): void => change({ filters: filters.length > 0 ? filters : undefined });

function DayField({ label, end, held }: { label: string; end: "from" | "to"; held: string }): JSX.Element {
  const [typed, setTyped] = useState<string>();
  function take(value: string): void {
    // While a date is typed, it passes through nothing and through years such as 0020.
    const isWhole = /^[1-9]\d{3}-/.test(value);
    setTyped(isWhole ? undefined : value);
    if (isWhole) change({ [end]: value });
  }
  function leave(): void {
    if (typed === "") change({ [end]: undefined });
    setTyped(undefined);
  }
  return (
    <FormField label={label}>
      <input
        type="date"
        aria-label={label}
        max="9999-12-31"
        value={typed ?? view.value[end] ?? held}
        onChange={(event) => take(event.currentTarget.value)}
        onBlur={leave}
      />
    </FormField>
  );
}

export function FilterBar({ cube, scope }: TabProps): JSX.Element {
  const { filters, counted } = scope;
  const [held, [firstColumn]] = [daysOf(cube), filterColumns(cube)];
  // A new filter is in the address only while it has values. `before` is how many there are without it.
  const [adding, setAdding] = useState<{ before: number; blank: FilterCondition }>();
  const settled = filters.slice(0, adding?.before);
  const add = (condition: FilterCondition): void => {
    setAdding({ before: settled.length, blank: { ...condition, values: [] } });
    setFilters(condition.values.length > 0 ? [...settled, condition] : settled);
  };
  return (
    <fieldset class="controls" aria-label="Filters">
      {counted !== undefined && (
        <Select
          label="Count"
          options={countableColumns(cube)}
          value={counted}
          onChange={(count) => change({ count })}
        />
      )}
      {held && <DayField label="From" end="from" held={held.from} />}
      {held && <DayField label="To" end="to" held={held.to} />}
      {(view.value.from ?? view.value.to) && (
        <Button onClick={() => change({ from: undefined, to: undefined })}>All dates</Button>
      )}
      {settled.map((filter, i) => (
        <ConditionPicker
          key={i}
          {...{ cube, scope }}
          label="Filter"
          condition={filter}
          onChange={(condition) => setFilters(filters.with(i, condition))}
          onRemove={() => setFilters(filters.toSpliced(i, 1))}
        />
      ))}
      {firstColumn !== undefined && (
        <div class="picker">
          <Button onClick={() => (adding ? setAdding(undefined) : add({ column: firstColumn, values: [] }))}>
            Add a filter
          </Button>
          {adding && (
            <ConditionPanel
              {...{ cube, scope }}
              label="Filter"
              condition={filters[adding.before] ?? adding.blank}
              onChange={add}
              onClose={() => setAdding(undefined)}
            />
          )}
        </div>
      )}
    </fieldset>
  );
}
