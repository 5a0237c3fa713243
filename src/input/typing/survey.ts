// Finds which kind of value a raw column holds, and in which styles it can be read.
import { columnLength } from "../../kernel/utf8-column.ts";
import { isNumeric, isTemporal } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { type InputKernel, Origin, type RawBatch } from "../batch/batch-builder.ts";
import type { ColumnRequest, Split, Style } from "../batch/split.ts";

/** What to read values as, as in assembly/input/typing.ts. */
export const Kind = { Exact: 0, Double: 1, Time: 2, Boolean: 3 } as const;

/** What reading values shows about them, as in assembly/input/traits.ts. */
export const Trait = {
  Loose: 2,
  Marked: 4,
  Grouped: 8,
  Exponent: 16,
  Long: 32,
  NotFinite: 64,
  NotInteger: 128,
  Clock: 256,
  Ordered: 1024,
  Undotted: 2048,
} as const;

const DATE_ORDERS = ["dmy", "mdy", "ymd"];
const DECIMAL_MARKS = [".", ","];
const ANY_NUMBER = 2 ** 31 - 1;

/** How a column's different values read in one style. The fields are those of assembly/input/typing.ts. */
export interface Survey {
  choice: string;
  fits: number;
  misfits: number;
  traits: number;
  styled: number;
  integerDigits: number;
  scale: number;
  writtenScale: number;
  digest: number;
}

/** A column that is not text. */
export interface Finding {
  kind: number;
  setting: Style["setting"];
  /** The styles that fit equally well. */
  surveys: Survey[];
  /** Whether the values alone narrowed the styles down, and neither an option nor the format. */
  isEvidence: boolean;
  usual?: string;
}

type Column = RawBatch["columns"][number];

/** A style as the kernel takes it. */
export function styleCode(kind: number, choice: string): number {
  return kind === Kind.Time ? DATE_ORDERS.indexOf(choice) : choice.charCodeAt(0);
}

function kindOf(type: ColumnType | undefined): number | undefined {
  if (!type) return undefined;
  if (isNumeric(type)) return Kind.Exact;
  return isTemporal(type) ? Kind.Time : type.kind === "boolean" ? Kind.Boolean : undefined;
}

function findAs(
  kernel: InputKernel,
  column: Column,
  addresses: number[],
  kind: number,
  tolerance: number,
  split: Split,
) {
  const setting = kind === Kind.Time ? "dateOrder" : "decimalMark";
  const given = kind !== Kind.Time && column.origins & Origin.Scalar ? "." : split.options[setting];
  const all: Survey[] = [];
  for (const choice of given ? [given] : kind === Kind.Time ? DATE_ORDERS : DECIMAL_MARKS) {
    const count = columnLength(column.values);
    const address = kernel.exports.survey(addresses[0], addresses[1], count, kind, styleCode(kind, choice), tolerance);
    const [fits, misfits, traits, styled, integerDigits, scale, writtenScale, digest] = new Int32Array(
      kernel.bytes.buffer,
      address,
      8,
    );
    all.push({ choice, fits, misfits, traits, styled, integerDigits, scale, writtenScale, digest });
    if (!misfits && styled < 0) break;
  }
  const fewest = Math.min(...all.map((survey) => survey.misfits));
  const surveys = all.filter((survey) => survey.misfits === fewest);
  const [first] = surveys;
  const isAlike = surveys.every((survey) => survey.styled < 0 || survey.digest === first.digest);
  // Nobody writes a month first with points, and a decimal point is the rule wherever semicolons are not.
  const isUsual =
    kind === Kind.Time ? !(first.traits & Trait.Undotted) : !(first.traits & Trait.Grouped) && !hasSemicolons(split);
  return {
    kind,
    setting,
    surveys: isAlike ? [first] : surveys,
    isEvidence: !given && surveys.length === 1 && first.styled >= 0,
    usual: isUsual ? first.choice : undefined,
  } satisfies Finding;
}

const hasSemicolons = ({ layout }: Split) => layout.format === "csv" && layout.delimiter === ";";

/** Whether the values can hardly be anything else. Without a decimal comma beside it, 1.234.567 may be a version. */
function isConvincing({ choice, misfits, traits }: Survey, doubtful: number, split: Split): boolean {
  if (misfits || traits & doubtful) return false;
  return choice !== "," || (traits & Trait.Marked) !== 0 || hasSemicolons(split) || split.options.decimalMark === ",";
}

/** Gives `undefined` for a column of text. */
export function examine(
  kernel: InputKernel,
  column: Column,
  request: ColumnRequest,
  split: Split,
): Finding | undefined {
  const { type, atLeast, role } = request;
  const declared = type && type.kind !== "unknown";
  const expected = declared ? kindOf(type) : role && (role === "time" ? Kind.Time : Kind.Exact);
  if (expected === undefined && (declared || atLeast?.kind === "text")) return undefined;
  return kernel.scoped((scope) => {
    const addresses = [scope.put(column.values.bytes), scope.put(column.values.offsets)];
    if (expected !== undefined) return findAs(kernel, column, addresses, expected, ANY_NUMBER, split);
    const stored = kindOf(atLeast);
    // A format with numbers of its own means its strings as text, but has no other way to write an ISO date.
    const isStrings = column.origins === Origin.String && stored === undefined;
    const kinds = isStrings ? [Kind.Time] : [Kind.Exact, Kind.Time, Kind.Boolean];
    const doubtful = Trait.Loose | (isStrings ? Trait.Ordered : 0);
    for (const kind of stored === undefined ? kinds : [stored]) {
      const finding = findAs(kernel, column, addresses, kind, 0, split);
      const isOnlyBlanks = !finding.surveys[0].fits && columnLength(column.values) > 0 && stored === undefined;
      if (isConvincing(finding.surveys[0], doubtful, split) && !isOnlyBlanks) return finding;
    }
    return undefined;
  });
}
