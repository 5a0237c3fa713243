// Small parts of every screen. Preact makes strings text, never markup.
import type { ComponentChildren, JSX } from "preact";

type Element = JSX.Element;

export interface Parent {
  children?: ComponentChildren;
}

export const percent = (share: number | null): string => (share === null ? "–" : `${(share * 100).toFixed(1)}%`);

export const Hint = ({ children }: Parent): Element => <p class="hint">{children}</p>;

export const Problem = ({ children }: Parent): Element => (
  <div class="problem" role="alert">
    {children}
  </div>
);

export const Card = ({
  title,
  controls,
  children,
}: Parent & { title: string; controls?: ComponentChildren }): Element => (
  <section class="card" aria-label={title}>
    <header>
      <h2>{title}</h2>
      <div class="controls">{controls}</div>
    </header>
    {children}
  </section>
);

export function Button(
  props: Parent & Pick<JSX.IntrinsicElements["button"], "onClick" | "disabled" | "class" | "aria-label" | "title">,
): Element {
  return <button type="button" {...props} />;
}

interface SelectProps<Value> {
  label: string;
  /** Shows no label, as in a table's cell. */
  bare?: boolean;
  /** Values, or values with their labels. */
  options: readonly (Value | readonly [Value, string])[];
  value: Value;
  onChange(value: Value): void;
}

/** A value that is not among the options, as from an old link, is shown all the same. */
export function Select<Value extends string | undefined>(props: SelectProps<Value>): Element {
  const { label, bare, value, onChange } = props;
  const options = props.options.map((option) => (typeof option === "object" ? option : ([option, option] as const)));
  if (!options.some(([each]) => each === value)) options.push([value, value]);
  const select = (
    <select
      aria-label={label}
      value={value ?? ""}
      onChange={(event) => onChange(options[event.currentTarget.selectedIndex][0])}
    >
      {options.map(([each, text]) => (
        <option key={each ?? ""} value={each ?? ""}>
          {text}
        </option>
      ))}
    </select>
  );
  return bare ? select : <FormField label={label}>{select}</FormField>;
}

/** The control inside carries the label for screen readers. */
export const FormField = ({ label, children }: Parent & { label: string }): Element => (
  <div class="field">
    <span aria-hidden="true">{label}</span>
    {children}
  </div>
);

/** A labelled bar whose length is a share of the row. */
export const Bar = ({ label, share, children }: Parent & { label: string; share: number }): Element => (
  <>
    <span class="bar-label" title={label}>
      {label}
    </span>{" "}
    <span class="bar-track">{share > 0 && <span class="bar-fill" style={{ width: `${share * 100}%` }} />}</span>
    <span class="number">{children}</span>
  </>
);
