import type { InputKernel } from "../../batch/batch-builder.ts";
import type { RowAddress } from "../../batch/key-census.ts";
import type { JsonLayout, ListPath } from "../../batch/split.ts";
import { LINE_FEED, readCursor, ScanOutcome, type TextWindow } from "../text-scanner.ts";
import { JsonOutline } from "./outline.ts";
import { KeyRouter } from "./router.ts";
import { StrayRows } from "./stray-rows.ts";

/** As in assembly/input/json.ts. */
const Place = { OutsideList: 1, ListStart: 2 } as const;

const spelled = (path: ListPath): string => `"${path.filter(Boolean).join(".")}"`;

/** Reads rows of JSON: objects one after another or, given the keys that lead to it, the elements of a list. */
export class JsonScanner {
  readonly router: KeyRouter;
  /** What is wrong with the text around the list, once a scan has given `Outcome.OutsideList`. */
  fault = "";
  readonly #kernel: InputKernel;
  readonly #list: ListPath | undefined;
  readonly #outline = new JsonOutline();
  readonly #strays: StrayRows | undefined;
  #hasList = false;

  /** With `isInList`, the text starts at one of the list's rows. */
  constructor(
    kernel: InputKernel,
    wanted: string[],
    { list, columns }: Pick<JsonLayout, "list" | "columns">,
    isInList = false,
  ) {
    this.#kernel = kernel;
    this.#list = list;
    this.#strays = list && new StrayRows(list, columns);
    this.router = new KeyRouter(kernel, wanted);
    if (!list) return;
    if (isInList) this.#outline.path.push(...list);
    this.#hasList = isInList;
    kernel.exports.moveJson(this.router.address, 0, 0, isInList ? Place.ListStart : Place.OutsideList);
  }

  /** Whether the text may end here. */
  get isComplete(): boolean {
    return this.#kernel.exports.isJsonComplete(this.router.address) !== 0 && !this.#outline.path.length;
  }

  begin({ data, length }: TextWindow, stopOffset: number, isLast: boolean): void {
    this.#kernel.exports.beginJson(this.router.address, data, length, stopOffset, isLast);
  }

  /** `origin` says which input this is. */
  scan(batch: number, window: TextWindow, origin: Omit<RowAddress, "start">): number {
    const kernel = this.#kernel;
    const { address } = this.router;
    const here = () => ({ ...origin, start: window.position + readCursor(kernel, address).at - window.data });
    for (;;) {
      const outcome = this.router.run(() => kernel.exports.scanJson(address, batch, window.room), here);
      if (outcome !== ScanOutcome.OutsideList) return outcome;
      if (!this.#findList(window)) return this.fault ? outcome : ScanOutcome.Drained;
    }
  }

  /** Moves on to the start of the next list of rows. Gives false if the window ends first, or at a fault. */
  #findList({ data, length }: TextWindow): boolean {
    const kernel = this.#kernel;
    const start = readCursor(kernel, this.router.address).at;
    const text = kernel.u8(start, data + length - start);
    const list = this.#list as ListPath;
    const { path } = this.#outline;
    let at = 0;
    let isFound = false;
    while (!isFound && !this.fault) {
      while (text[at] <= 0x20) at++;
      const isTop = !path.length;
      const token = this.#outline.next(text, at);
      if (!token) break;
      at = token.end;
      const isOnPath = list.every((key, depth) => path[depth] === key);
      isFound = token.text === "[" && isOnPath && path.length === list.length + 1;
      this.#hasList = isFound || (isOnPath && token.text === "null") || (this.#hasList && !isTop);
      if (isTop && token.text !== (typeof list[0] === "string" ? "{" : "["))
        this.fault = "The JSON goes on after its end.";
      else if (!path.length && !this.#hasList) this.fault = `The object has no list of rows under ${spelled(list)}.`;
      else if (this.#strays?.endsWith(token, path))
        this.fault = `There are rows under ${spelled(path)} as well as ${spelled(list)}, and only one list is read.`;
    }
    // The kernel reads the list to its end.
    if (isFound) path.pop();
    const lines = text.subarray(0, at).reduce((count, byte) => count + Number(byte === LINE_FEED), 0);
    kernel.exports.moveJson(this.router.address, start + at, lines, isFound ? Place.ListStart : Place.OutsideList);
    return isFound;
  }
}
