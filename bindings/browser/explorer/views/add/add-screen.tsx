// Takes files, by choice, by drop or as the sample, and leads to their build.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { inWorker } from "../../backend/workers.ts";
import { Button, Hint, Problem } from "../../components/controls.tsx";
import { act } from "../../state/actions.ts";
import { buildJob, choose, draft } from "../../state/draft.ts";
import { pickedFile } from "../../state/dropped-files.ts";
import { useJob } from "../../state/use-job.ts";
import { pointingToControls } from "./advice.ts";
import { BuildForm } from "./build-form.tsx";
import { ReadSettingsFields } from "./read-settings.tsx";

const loadSample = (): Promise<void> =>
  act(
    "Making the sample",
    () => inWorker("files", (engine) => engine.sample()),
    (file) => choose([pickedFile(file)]),
  );

function FileButton({ label, takesFolder = false }: { label: string; takesFolder?: boolean }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  function take({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    const files = [...(currentTarget.files ?? [])];
    // Otherwise the same file, once corrected, could not be chosen again.
    currentTarget.value = "";
    if (files.length > 0) choose(files.map(pickedFile));
  }
  return (
    <>
      <Button class={takesFolder ? undefined : "primary"} onClick={() => input.current?.click()}>
        {label}
      </Button>
      <input type="file" hidden multiple ref={input} onChange={take} {...(takesFolder && { webkitdirectory: true })} />
    </>
  );
}

/** `onFault` is told of each failure, since the settings may mend it. */
function ChosenFiles({ onFault }: { onFault(): void }): JSX.Element {
  const { files, serial, settings } = draft.value;
  const { zone, maxBadRows, allowRepeats, ...reading } = settings;
  const [job] = useJob(["Files", serial, reading], "Reading the first rows", () =>
    inWorker("files", (engine) => engine.inspect(files, reading)),
  );
  const outcome = job.outcome.value;
  const hasFault = outcome.status === "failed" || buildJob.value?.outcome.value.status === "failed";
  useLayoutEffect(() => {
    if (hasFault) onFault();
  }, [hasFault]);
  if (outcome.status === "done") return <BuildForm inspection={outcome.value} />;
  if (outcome.status === "failed") return <Problem>{pointingToControls(outcome.message)}</Problem>;
  return <Hint>{outcome.status === "running" ? "Reading the first rows…" : "Stopped. Choose the files again."}</Hint>;
}

export function AddScreen(): JSX.Element {
  const settings = useRef<HTMLDetailsElement>(null);
  return (
    <div class="stack narrow">
      <section class="drop">
        <h2>Drop files or a folder here</h2>
        <Hint>
          CSV, JSON, Parquet, Arrow or Excel. They are cubed in this browser and kept here. Nothing is uploaded.
        </Hint>
        <div class="controls">
          <FileButton label="Choose files" />
          <FileButton label="Choose a folder" takesFolder />
          <Button onClick={loadSample}>Load the sample</Button>
        </div>
        <details ref={settings}>
          <summary>How to read the files</summary>
          <ReadSettingsFields />
        </details>
      </section>
      {draft.value.files.length > 0 && <ChosenFiles onFault={() => settings.current?.setAttribute("open", "")} />}
    </div>
  );
}
