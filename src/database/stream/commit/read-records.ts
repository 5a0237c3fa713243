// Reads a batch of records for a cube, and sets apart those that cannot be counted.
import { TriecubeError } from "../../../errors.ts";
import type { CubeState } from "../../state/cube-state.ts";
import type { StreamOptions } from "../options.ts";
import { findRejected } from "../records/find-rejected.ts";
import { fileOfRecords, type RecordBatch, type RecordChunk, type Rejected, singleRecords } from "../records/records.ts";
import type { Appender, ReadBatch } from "./appender.ts";
import { closeBatches, isInputFault, readApart } from "./isolate.ts";

export interface ReadRecords {
  /** None is empty. */
  batches: ReadBatch[];
  rejected: Rejected[];
  /** Lets go of the batches, and of the sources of the model's lookups. */
  close(): Promise<unknown>;
}

/** If so many records from all over a new cube's first batch each fail a whole read, the settings are at fault. */
const TELLING_RECORDS = 16;

/** An error's message without its place, which is one in a batch that nobody else has seen. */
const reasonOf = ({ message }: Error): string => message.replace(/^input(, line \d+)?[:,] /, "");

const withoutRows = (rejected: Rejected[]): ReadRecords => ({ batches: [], rejected, close: async () => {} });

export async function readRecords(
  appender: Appender,
  { format, chunks }: RecordBatch,
  cube: CubeState | undefined,
  { encoding, onModel }: StreamOptions,
): Promise<ReadRecords> {
  if (!format || chunks.length === 0) return withoutRows([]);
  const sample = () => appender.open([fileOfRecords(format, chunks)]);
  const model = await appender.model(cube, sample).catch(async (error) => {
    // With no row to look at, the model waits for the next batch.
    if (!isInputFault(error) || (await (await sample()).sample()).rows > 0) throw error;
    return error;
  });
  if (model instanceof TriecubeError) {
    const records = singleRecords(chunks).filter(({ bytes }) => bytes.some((byte) => byte > 32));
    return withoutRows(records.map((record) => ({ record, reason: reasonOf(model) })));
  }

  // A message that lacks a key has NULL there, whatever the others of its batch have.
  const tolerance = { maxBadRows: Number.MAX_SAFE_INTEGER, knownColumns: model.schema.columns.map(({ name }) => name) };
  const read = async (records: RecordChunk[]): Promise<ReadBatch & { rejected: Rejected[] }> => {
    const batch = await appender.read([fileOfRecords(format, records)], cube, model, tolerance);
    try {
      return { ...batch, rejected: findRejected(format, records, batch.build.badRows, encoding) };
    } catch (error) {
      await batch.build.close();
      throw error;
    }
  };
  const readSingly = async (error: unknown) => {
    if (!isInputFault(error)) throw error;
    // A header that lacks a column is no fault of the rows below it.
    if (format.kind === "csv") await closeBatches([await read([])]);
    const records = singleRecords(chunks);
    const step = Math.floor(records.length / TELLING_RECORDS);
    if (!cube && step > 0) {
      const trial = await readApart(
        records.filter((_, index) => index % step === 0),
        read,
      );
      await closeBatches(trial.batches);
      if (trial.batches.length === 0) throw error;
    }
    return readApart(records, read);
  };
  try {
    if (model.choice) onModel?.(model.choice);
    const { batches, faults } = await read(chunks).then((batch) => ({ batches: [batch], faults: [] }), readSingly);
    return {
      batches: batches.filter(({ build }) => build.coverage().rows > 0),
      rejected: [
        ...Array.from(faults, ([record, error]) => ({ record, reason: reasonOf(error) })),
        ...batches.flatMap(({ rejected }) => rejected),
      ],
      close: () => Promise.all([closeBatches(batches), model.close()]),
    };
  } catch (error) {
    await model.close();
    throw error;
  }
}
