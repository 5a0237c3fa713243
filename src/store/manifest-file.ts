// The bytes of a manifest. docs/format.md describes them.
import { TriecubeError } from "../errors.ts";
import { checksum } from "../kernel/checksum.ts";
import { concatBytes } from "./concat.ts";
import { damagedFile } from "./file-errors.ts";
import { toHex } from "./layout.ts";
import type { CommitRecord, Snapshot, Stamp } from "./manifest.ts";
import { fromFormat1Body, fromManifestBody, toManifestBody } from "./manifest-body.ts";
import type { Store } from "./store.ts";

/** "TCMF" */
const MAGIC = 0x464d4354;
const FORMAT = 2;
/** The bytes that hold the stamp. The pointer is a copy of them. */
export const HEADER_LENGTH = 32;

/** The bytes of a snapshot's manifest. */
export function encodeManifest(snapshot: Snapshot): Uint8Array {
  const body = new TextEncoder().encode(JSON.stringify(toManifestBody(snapshot)));
  const bytes = concatBytes([new Uint8Array(HEADER_LENGTH), body]);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, MAGIC, true);
  view.setUint32(4, FORMAT, true);
  view.setBigUint64(8, BigInt(snapshot.version), true);
  view.setBigUint64(16, BigInt(`0x${snapshot.id}`));
  view.setUint32(24, checksum(body), true);
  view.setUint32(28, checksum(bytes.subarray(0, 28)), true);
  return bytes;
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The id in a manifest's header, unchecked: enough to tell whether it is a known one. */
export const idInHeader = (bytes: Uint8Array): string => toHex(bytes.subarray(16, 24));

/** Checks the header of a manifest or of the pointer. */
export function decodeStamp(store: Store, path: string, bytes: Uint8Array): Stamp {
  const view = viewOf(bytes);
  if (bytes.length < HEADER_LENGTH || view.getUint32(0, true) !== MAGIC) {
    throw damagedFile(store, path, "it does not start as a triecube manifest does");
  }
  const format = view.getUint32(4, true);
  if (format > FORMAT) {
    throw new TriecubeError(
      "NEWER_FORMAT",
      `${store.location}/${path} has format version ${format}, and this triecube reads up to ${FORMAT}. Upgrade triecube.`,
    );
  }
  if (view.getUint32(28, true) !== checksum(bytes.subarray(0, 28))) {
    throw damagedFile(store, path, "its header fails its checksum");
  }
  return { version: Number(view.getBigUint64(8, true)), id: idInHeader(bytes) };
}

/** A manifest that has been checked. It is a snapshot once the pages of its lists have been read. */
export interface ManifestFile {
  record: CommitRecord;
  /** `known` is another version, with which the snapshot shares what they have in common. */
  load<State>(known?: Snapshot<State>): Promise<Snapshot<State>>;
}

/** Checks and parses a manifest. */
export function decodeManifest(store: Store, path: string, bytes: Uint8Array): ManifestFile {
  const stamp = decodeStamp(store, path, bytes);
  const json = bytes.subarray(HEADER_LENGTH);
  if (viewOf(bytes).getUint32(24, true) !== checksum(json)) throw damagedFile(store, path, "it fails its checksum");
  const body = JSON.parse(new TextDecoder().decode(json));
  const isFormat1 = viewOf(bytes).getUint32(4, true) === 1;
  return {
    record: { ...stamp, time: body.time, released: body.released, removed: body.removed },
    load: async <State>(known?: Snapshot<State>) =>
      ({
        ...(isFormat1 ? fromFormat1Body(body) : await fromManifestBody(store, body, known)),
        ...stamp,
      }) as Snapshot<State>,
  };
}
