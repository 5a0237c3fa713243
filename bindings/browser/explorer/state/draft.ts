// The files that are being added, what the user has said about them, and their build. All outlive the form.
import { signal } from "@preact/signals";
import type { BuildProgress, BuildReport } from "../../../../src/database/index.ts";
import { isHiddenName } from "../../../../src/input/source/hidden-names.ts";
import { formatCount } from "../../../../src/values/units.ts";
import type { BuildRequest, ChosenFile, ReadSettings } from "../backend/protocol.ts";
import { buildInWorker } from "../backend/workers.ts";
import { change, goTo, view } from "./address.ts";
import { browserCubes, browserKey } from "./catalog.ts";
import { Job } from "./jobs.ts";
import type { ModelEdits } from "./model-edits.ts";

export const ADD_TAB = "add";

/** Each phase's name, and the part of the bar that it fills. */
const PHASES = {
  read: ["Reading", 0, 0.6],
  number: ["Numbering ids", 0.6, 0.15],
  cube: ["Building cuboids", 0.75, 0.25],
} as const;

export interface Draft extends ModelEdits {
  files: ChosenFile[];
  /** Tells a corrected file from the one before it, whose name and size may be the same. */
  serial: number;
  settings: ReadSettings;
  name?: string;
  /** The name of the cube that the user chose to replace. */
  replaces?: string;
}

let lastSerial = 0;
const emptyDraft = (): Draft => ({ files: [], serial: 0, settings: {}, roles: new Map(), types: new Map() });

export const draft = signal(emptyDraft());
/** The latest build, until its outcome is dismissed. */
export const buildJob = signal<Job<BuildReport> | undefined>(undefined);

export function edit(parts: Partial<Draft>): void {
  draft.value = { ...draft.value, ...parts };
}

/** Takes files in place of those chosen before. If they have the same names, the user's choices still hold. */
export function choose(chosen: ChosenFile[]): void {
  const files = chosen
    .filter(({ path }) => !path.split("/").slice(1).some(isHiddenName))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const paths = (list: ChosenFile[]): string => list.map(({ path }) => path).join("\n");
  const { files: before, settings } = draft.value;
  const kept = paths(files) === paths(before) ? draft.value : { ...emptyDraft(), ...(!before.length && { settings }) };
  draft.value = { ...kept, files, serial: ++lastSerial };
  if (!buildJob.value?.isRunning) buildJob.value = undefined;
  change({ tab: ADD_TAB });
}

function describeProgress({ phase, rows, totalRows, bytes, totalBytes }: BuildProgress) {
  const [title, before, share] = PHASES[phase];
  const done = phase === "read" ? bytes / (totalBytes || Infinity) : rows / (totalRows || 1);
  return { share: before + share * Math.min(1, done), text: `${title}: ${formatCount(totalRows ?? rows)} rows` };
}

export async function startBuild(request: BuildRequest): Promise<void> {
  const { serial } = draft.value;
  const work = async (signal: AbortSignal): Promise<BuildReport> => {
    const onProgress = (progress: BuildProgress): unknown => (job.progress.value = describeProgress(progress));
    return buildInWorker(request, onProgress, signal).finally(() => browserCubes.refresh());
  };
  const job = new Job(`Building ${request.name}`, work, { writes: true });
  buildJob.value = job;
  const outcome = await job.ended;
  if (outcome.status !== "done" || draft.value.serial !== serial) return;
  draft.value = emptyDraft();
  if (view.value.tab === ADD_TAB) goTo({ cube: browserKey(request.name) });
}

// Leaving the page would end the build.
addEventListener("beforeunload", (event) => buildJob.value?.isRunning && event.preventDefault());
