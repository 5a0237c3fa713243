import { h } from "../dom.ts";

/** Draws a chart at its container's width, and again when that changes. */
export function chart(label: string, draw: (width: number) => Element): HTMLElement {
  const element = h("div", { className: "chart", role: "img", ariaLabel: label });
  let drawn = 0;
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width === drawn || contentRect.width === 0) return;
    drawn = contentRect.width;
    requestAnimationFrame(() => element.replaceChildren(draw(drawn)));
  }).observe(element);
  return element;
}
