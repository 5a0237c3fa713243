import type { InputOptions } from "../../../../src/database/index.ts";
import { engine } from "../client.ts";
import { button, field, h, hint, region, select } from "../dom.ts";
import { modelForm } from "./model-form.ts";

/** The settings that a message about an ambiguous file may ask for. The first choice leaves each to be detected. */
const SETTINGS: [option: keyof InputOptions, label: string, choices: string[]][] = [
  ["encoding", "Encoding", ["utf-8", "gbk", "windows-1252", "shift_jis", "big5", "euc-kr"]],
  ["dateOrder", "Date order", ["detect", "dmy", "mdy", "ymd"]],
  ["decimalMark", "Decimal mark", ["detect", ".", ","]],
];

/** Takes a file, by choice, by drop or as the sample, and leads to its build. */
export function startView(
  taken: string[],
  onBuilt: (place: string) => void,
): { element: HTMLElement; take(file: File): void } {
  const form = region();
  const options: Record<string, string | undefined> = {};
  let chosen: File | Promise<File> | undefined;
  const take = (file = chosen): void => {
    chosen = file;
    if (file)
      form
        .show(async () => [await modelForm(await file, options, taken, onBuilt)])
        .then(() => document.getElementById("build")?.focus());
  };
  const picker = h("input", { type: "file", hidden: true, onchange: () => take(picker.files?.[0]) });
  const settings = SETTINGS.map(([option, label, choices]) =>
    field(
      label,
      select(option, choices, 0, (index) => {
        options[option] = index ? choices[index] : undefined;
        take();
      }),
    ),
  );
  const element = h(
    "div",
    { className: "stack narrow" },
    h(
      "section",
      { className: "drop" },
      h("h2", {}, "Drop a CSV or Parquet file here"),
      hint("It is cubed in this browser and kept here. Nothing is uploaded."),
      h(
        "div",
        { className: "controls" },
        button("Choose a file", () => picker.click(), { className: "primary" }),
        button("Load the sample", () => take(engine.sample())),
        picker,
      ),
      h("details", {}, h("summary", {}, "How to read the file"), h("div", { className: "controls" }, ...settings)),
    ),
    form.element,
  );
  return { element, take };
}
