// Shows what the chosen files hold and which cube they go to, and starts their build.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { foldName } from "../../../../../src/values/names.ts";
import { counted, formatBytes } from "../../../../../src/values/units.ts";
import type { Inspection } from "../../backend/protocol.ts";
import { Button, Card, FormField, Hint, Problem } from "../../components/controls.tsx";
import { view } from "../../state/address.ts";
import { browserCubes, browserKey, entryAt, isDamaged, isServed } from "../../state/catalog.ts";
import { buildJob, draft, edit, startBuild } from "../../state/draft.ts";
import { editedModel } from "../../state/model-edits.ts";
import { CONTROLS, pointingToControls } from "./advice.ts";
import { ColumnsTable } from "./columns-table.tsx";
import { changeSettings } from "./read-settings.tsx";

const OFFERED_BAD_ROWS = 1000;

/** The cube that the files are named after or, failing that, the open one if they have its columns. */
function defaultName({ model, columns }: Inspection): string {
  const open = entryAt(view.value.cube);
  if (entryAt(browserKey(model.name)) || !open || isDamaged(open) || isServed(open)) return model.name;
  const names = new Set(columns.map(({ name }) => foldName(name)));
  return open.columns.every(({ name }) => names.has(foldName(name))) ? open.name : model.name;
}

export function BuildForm({ inspection }: { inspection: Inspection }): JSX.Element {
  const { files, serial, roles, types, name: typed = defaultName(inspection), replaces } = draft.value;
  const name = typed.trim();
  const held = entryAt(browserKey(name));
  const replace = held !== undefined && replaces === name;
  const isAdding = held !== undefined && !replace;
  const names = inspection.columns.map((column) => column.name);
  const edited = { ...editedModel(inspection.model, names, draft.value), name };
  const outcome = buildJob.value?.outcome.value;
  const submit = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (!document.activeElement?.closest(".settings")) submit.current?.focus();
  }, [serial]);

  function start(): void {
    if (replace && !confirm(`Replace the cube ${held.name}? All its rows and ids will be deleted from this browser.`))
      return;
    const model = roles.size + types.size > 0 ? edited : undefined;
    startBuild({ name, files, settings: draft.value.settings, model, replace });
  }
  const way = (label: string, isReplace: boolean): JSX.Element => (
    <label>
      <input
        type="radio"
        name="way"
        checked={replace === isReplace}
        onChange={() => edit({ replaces: isReplace ? name : undefined })}
      />{" "}
      {label}
    </label>
  );
  const controls = (
    <>
      <FormField label="Cube">
        <input
          type="text"
          aria-label="The cube's name"
          list="cube-names"
          required
          value={typed}
          onInput={(event) => edit({ name: event.currentTarget.value })}
        />
      </FormField>
      <datalist id="cube-names">
        {browserCubes.state.value.entries.map((entry) => (
          <option key={entry.name} value={entry.name} />
        ))}
      </datalist>
      <button type="submit" class="primary" ref={submit} disabled={outcome?.status === "running" || name === ""}>
        {replace ? "Replace" : isAdding ? "Add" : "Build"}
      </button>
    </>
  );
  const size = formatBytes(files.reduce((sum, { file }) => sum + file.size, 0));
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        start();
      }}
    >
      <Card
        title={`${files.length === 1 ? files[0].path : counted(files.length, "file")}, ${size}`}
        controls={controls}
      >
        {held && (
          <div class="controls">
            {way(CONTROLS["--append"], false)}
            {way(CONTROLS["--replace"], true)}
          </div>
        )}
        {outcome?.status === "failed" && (
          <div class="unanswered">
            <Problem>{pointingToControls(outcome.message)}</Problem>
            {outcome.message.includes("set --max-bad-rows") && (
              <Button
                onClick={() => {
                  changeSettings({ maxBadRows: OFFERED_BAD_ROWS });
                  start();
                }}
              >
                {`Skip up to ${counted(OFFERED_BAD_ROWS, "bad row")} and list them`}
              </Button>
            )}
          </div>
        )}
        <Hint>
          {isAdding
            ? `The rows join those of ${held.name}, and are read with its model. For a new cube, give another name.`
            : "Dimensions filter and group, distinct columns are counted, and measures are summed. Details are kept in the rows only."}
        </Hint>
        <ColumnsTable
          inspection={inspection}
          model={isAdding && !isDamaged(held) ? held.model : edited}
          isFixed={isAdding}
        />
      </Card>
    </form>
  );
}
