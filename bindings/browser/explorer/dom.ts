// Builds elements. Strings always become text nodes, never markup.

export type Child = Node | string | false | null | undefined;

type Properties<Tag extends keyof HTMLElementTagNameMap> = Partial<
  Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML" | "style">
> & {
  style?: string;
};

const present = (children: Child[]): (Node | string)[] =>
  children.filter((child) => typeof child === "string" || child instanceof Node);

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Properties<Tag> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

/** Replaces an element's children. A control with the same id as the one in focus takes the focus over. */
export function fill(element: Element, ...children: Child[]): void {
  const focused = element.contains(document.activeElement) ? document.activeElement?.id : undefined;
  element.replaceChildren(...present(children));
  if (focused) document.getElementById(focused)?.focus();
}

export const problem = (error: unknown): HTMLElement =>
  h("pre", { className: "problem", role: "alert" }, error instanceof Error ? error.message : String(error));

/** An element that shows the latest of the contents asked of it, and keeps the last ones until they are ready. */
export function region(className = ""): {
  element: HTMLElement;
  show(contents: () => Promise<Child[]>): Promise<void>;
} {
  const element = h("div", { className });
  let latest = 0;
  return {
    element,
    async show(contents) {
      const turn = ++latest;
      element.ariaBusy = "true";
      const children = await contents().catch((error) => [problem(error)]);
      if (turn !== latest) return;
      fill(element, ...children);
      element.ariaBusy = "false";
    },
  };
}

export const field = (label: string, control: HTMLElement): HTMLElement =>
  h("label", { className: "field" }, h("span", {}, label), control);

export function select(
  id: string,
  options: readonly string[],
  chosen: number,
  onChange: (index: number) => void,
): HTMLSelectElement {
  const element = h(
    "select",
    { id, onchange: () => onChange(element.selectedIndex) },
    ...options.map((text) => h("option", {}, text)),
  );
  element.selectedIndex = chosen;
  return element;
}

export const button = (label: string, onclick: () => void, properties: Properties<"button"> = {}): HTMLButtonElement =>
  h("button", { type: "button", onclick, ...properties }, label);

export const card = (title: string, controls: Child[], ...children: Child[]): HTMLElement =>
  h(
    "section",
    { className: "card", ariaLabel: title },
    h("header", {}, h("h2", {}, title), h("div", { className: "controls" }, ...controls)),
    ...children,
  );

export const hint = (text: string): HTMLElement => h("p", { className: "hint" }, text);

/** A table that scrolls by itself. `numeric` tells which columns align to the right. */
export function table(headings: string[], numeric: boolean[], rows: Child[][]): HTMLElement {
  const side = (column: number): string => (numeric[column] ? "number" : "");
  return h(
    "div",
    { className: "scroll", tabIndex: 0 },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h("tr", {}, ...headings.map((heading, i) => h("th", { scope: "col", className: side(i) }, heading))),
      ),
      h(
        "tbody",
        {},
        ...rows.map((cells) => h("tr", {}, ...cells.map((cell, i) => h("td", { className: side(i) }, cell)))),
      ),
    ),
  );
}

/** A labelled bar whose length is a share of the row. */
export function bar(label: string, share: number, figure: string): Child[] {
  return [
    h("span", { className: "bar-label", title: label }, label),
    h("span", { className: "bar-track" }, h("span", { className: "bar-fill", style: `width: ${share * 100}%` })),
    h("span", { className: "number" }, figure),
  ];
}

export const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
