// Jobs that a click starts and no view waits for. Their failures become notices, which every screen shows.
import { signal } from "@preact/signals";
import { CsvWriter } from "../../../../src/output/csv.ts";
import { csvPieces } from "../../../../src/output/text-formats.ts";
import { backend } from "../backend/backend.ts";
import type { Answer, CsvRequest, ExploredCube } from "../backend/protocol.ts";
import { inWorker } from "../backend/workers.ts";
import { goTo } from "./address.ts";
import { browserCubes } from "./catalog.ts";
import { Job, type Work } from "./jobs.ts";

export const actionFailure = signal<string | undefined>(undefined);

export async function act<Value>(label: string, work: Work<Value>, then: (value: Value) => void): Promise<void> {
  actionFailure.value = undefined;
  const outcome = await new Job(label, work).ended;
  if (outcome.status === "failed") actionFailure.value = `${label}: ${outcome.message}`;
  if (outcome.status === "done") then(outcome.value);
}

function download(name: string, work: Work<Blob>): void {
  act(`Saving ${name}`, work, (blob) => {
    const href = URL.createObjectURL(blob);
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  });
}

export const downloadCsv = (name: string, { store }: ExploredCube, request: CsvRequest): void =>
  download(name, (signal) => backend.csv(store, request, signal));

/** Saves rows that the page holds already. */
export function downloadRows(name: string, { columns, rows }: Answer): void {
  download(name, async () => {
    const pieces: string[] = [];
    for await (const piece of csvPieces(columns, [rows], new CsvWriter(false))) pieces.push(piece);
    return new Blob(pieces, { type: "text/csv" });
  });
}

export function deleteCube(name: string): void {
  if (!confirm(`Delete the cube ${name} from this browser? This cannot be undone.`)) return;
  const work = async (): Promise<void> => {
    await inWorker("files", (engine) => engine.deleteCube(name));
    await browserCubes.refresh();
  };
  act(`Deleting ${name}`, work, () => goTo({}, { replace: true }));
}
