// How to read files, where they cannot tell it themselves.
import type { JSX } from "preact";
import type { ReadSettings } from "../../backend/protocol.ts";
import { FormField, Select } from "../../components/controls.tsx";
import { draft, edit } from "../../state/draft.ts";
import { CONTROLS } from "./advice.ts";

const numbered = (prefix: string, numbers: number[]): string[] => numbers.map((number) => prefix + number);

/** Every encoding of the Encoding Standard that holds text, beside UTF-8. */
const ENCODINGS = [
  ..."utf-16le utf-16be gbk gb18030 big5 shift_jis euc-jp iso-2022-jp euc-kr".split(" "),
  ...numbered("windows-", [874, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258]),
  ...numbered("iso-8859-", [2, 3, 4, 5, 6, 7, 8, 10, 13, 14, 15, 16]),
  ..."iso-8859-8-i ibm866 koi8-r koi8-u macintosh x-mac-cyrillic".split(" "),
];
const DETECT = [undefined, "detect"] as const;
const DELIMITERS = [",", ";", "|", ["\t", "tab"], [" ", "space"]] as const;

export const changeSettings = (settings: ReadSettings): void =>
  edit({ settings: { ...draft.value.settings, ...settings } });

interface TextProps {
  label: string;
  value?: string | number;
  placeholder: string;
  type?: "text" | "number";
  onChange(text: string | undefined): void;
}

/** Its text counts once the user leaves it, and is kept meanwhile however often the form is drawn. */
const TextField = ({ label, value = "", placeholder, type = "text", onChange }: TextProps): JSX.Element => (
  <FormField label={label}>
    <input
      key={value}
      {...{ type: type as "text", placeholder }}
      aria-label={label}
      defaultValue={String(value)}
      onChange={(event) => onChange(event.currentTarget.value.trim() || undefined)}
    />
  </FormField>
);

export function ReadSettingsFields(): JSX.Element {
  const { settings } = draft.value;
  return (
    <div class="settings">
      <Select
        label={CONTROLS["--encoding"]}
        options={[[undefined, "utf-8"], ...ENCODINGS]}
        value={settings.encoding}
        onChange={(encoding) => changeSettings({ encoding })}
      />
      <Select
        label={CONTROLS["--delimiter"]}
        options={[DETECT, ...DELIMITERS]}
        value={settings.delimiter}
        onChange={(delimiter) => changeSettings({ delimiter })}
      />
      <Select
        label={CONTROLS["--quoting"]}
        options={[DETECT, "double", "backslash", "none", "escaped"] as const}
        value={settings.quoting}
        onChange={(quoting) => changeSettings({ quoting })}
      />
      <Select
        label={CONTROLS["--date-order"]}
        options={[DETECT, "dmy", "mdy", "ymd"] as const}
        value={settings.dateOrder}
        onChange={(dateOrder) => changeSettings({ dateOrder })}
      />
      <Select
        label={CONTROLS["--decimal-mark"]}
        options={[DETECT, ".", ","] as const}
        value={settings.decimalMark}
        onChange={(decimalMark) => changeSettings({ decimalMark })}
      />
      <TextField
        label={CONTROLS["--zone"]}
        placeholder="UTC"
        value={settings.zone}
        onChange={(zone) => changeSettings({ zone })}
      />
      <TextField
        label={CONTROLS["--sheet"]}
        placeholder="of a workbook"
        value={settings.sheet}
        onChange={(sheet) => changeSettings({ sheet })}
      />
      <TextField
        label={CONTROLS["--columns"]}
        placeholder="a, b, c"
        value={settings.columns?.join(", ")}
        onChange={(text) => changeSettings({ columns: text?.split(",").map((name) => name.trim()) })}
      />
      <TextField
        label={CONTROLS["--max-bad-rows"]}
        type="number"
        placeholder="0"
        value={settings.maxBadRows}
        onChange={(text) => changeSettings({ maxBadRows: text ? Math.max(0, Math.floor(Number(text))) : undefined })}
      />
      <Select
        label={CONTROLS["--allow-repeats"]}
        options={["refuse", "allow"]}
        value={settings.allowRepeats ? "allow" : "refuse"}
        onChange={(choice) => changeSettings({ allowRepeats: choice === "allow" })}
      />
    </div>
  );
}
