// Chooses a column and some of its values. Filters, funnel steps and retention's events all use it.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatCount } from "../../../../src/values/units.ts";
import type { ExploredCube } from "../backend/protocol.ts";
import { conditionLabel, type FigureScope, toggled, valueLabel, withoutFiltersOn } from "../figures/scope.ts";
import { topValues } from "../figures/values.ts";
import type { FilterCondition } from "../state/address.ts";
import { filterColumns } from "../state/columns.ts";
import { Button, Hint, Select } from "./controls.tsx";
import { FigureView } from "./figure-view.tsx";
import { shortened } from "./table.tsx";

const OFFERED_VALUES = 50;

interface PanelProps {
  cube: ExploredCube;
  scope: FigureScope;
  label: string;
  condition: FilterCondition;
  onChange(condition: FilterCondition): void;
  onClose(): void;
}

export function ConditionPanel({ cube, scope, label, condition, onChange, onClose }: PanelProps): JSX.Element {
  const { column, values, not } = condition;
  const [search, setSearch] = useState("");
  // Values that were chosen before the panel opened come first, and those chosen in it stay where they are.
  const [earlier, setEarlier] = useState(values);
  const panel = useRef<HTMLDivElement>(null);
  const close = useRef(onClose);
  close.current = onClose;
  useLayoutEffect(() => {
    const picker = panel.current?.parentElement;
    // Near the right edge it opens leftward.
    panel.current?.classList.toggle(
      "leftward",
      panel.current.getBoundingClientRect().right > document.body.clientWidth,
    );
    picker?.querySelector("input")?.focus();
    const leave = ({ target }: Event): unknown => picker?.contains(target as Node) || close.current();
    addEventListener("click", leave, true);
    return () => removeEventListener("click", leave, true);
  }, []);
  const finish = (): void => {
    panel.current?.parentElement?.querySelector("button")?.focus();
    onClose();
  };
  const choice = (value: string | null, rows?: number): JSX.Element => (
    <label key={JSON.stringify(value)}>
      <input type="checkbox" checked={values.includes(value)} onChange={() => onChange(toggled(condition, value))} />
      <span class="bar-label">{shortened(valueLabel(value))}</span>
      {rows !== undefined && (
        <span class="hint number" aria-hidden="true">
          {formatCount(rows)}
        </span>
      )}
    </label>
  );
  const input = { scope: withoutFiltersOn(scope, column), column, rank: "count(*)", limit: OFFERED_VALUES + 1, search };
  return (
    <div
      class="panel"
      role="dialog"
      aria-label={label}
      ref={panel}
      onKeyDown={({ key }) => key === "Escape" && finish()}
    >
      <div class="controls">
        <Select
          bare
          label="Column"
          options={filterColumns(cube)}
          value={column}
          onChange={(column) => {
            setEarlier([]);
            onChange({ column, values: [], not });
          }}
        />
        <Select
          bare
          label="Test"
          options={["is", "is not"]}
          value={not ? "is not" : "is"}
          onChange={(test) => onChange({ ...condition, not: test === "is not" || undefined })}
        />
      </div>
      <input
        type="search"
        aria-label="Search the values"
        placeholder="Search the values"
        value={search}
        onInput={(event) => {
          setEarlier(values);
          setSearch(event.currentTarget.value);
        }}
      />
      <div class="choices">
        {earlier.map((value) => choice(value))}
        <FigureView key={column} cube={cube} figure={topValues} input={input} hidesSql>
          {(found) => (
            <>
              {found
                .slice(0, OFFERED_VALUES)
                .map(({ value, figure }) => !earlier.includes(value) && choice(value, figure))}
              {found.length === 0 && <Hint>No value matches.</Hint>}
              {found.length > OFFERED_VALUES && <Hint>These have the most rows. Search for others.</Hint>}
            </>
          )}
        </FigureView>
      </div>
      <Button onClick={finish}>Done</Button>
    </div>
  );
}

/** A button that shows a condition, and opens the panel that changes it. */
export function ConditionPicker(props: Omit<PanelProps, "onClose"> & { onRemove?: () => void }): JSX.Element {
  const { label, condition, onRemove } = props;
  const [isOpen, setOpen] = useState(false);
  const text = shortened(conditionLabel(condition));
  return (
    <div class="picker">
      <button
        type="button"
        class="chip"
        aria-label={`${label}: ${text}`}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {text}
      </button>
      {onRemove && (
        <Button class="chip" aria-label={`Remove ${label.toLowerCase()}: ${text}`} onClick={onRemove}>
          ×
        </Button>
      )}
      {isOpen && <ConditionPanel {...props} onClose={() => setOpen(false)} />}
    </div>
  );
}
