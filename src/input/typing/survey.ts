// Finds which kind of value a raw column holds, and in which styles it can be read.
import { columnLength } from "../../kernel/utf8-column.ts";
import { isNumeric, isTemporal } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { type InputKernel, Origin, type RawBatch } from "../batch/batch-builder.ts";
import type { ColumnRequest, Split, Style } from "../batch/split.ts";
import { hintsOf } from "./name-hints.ts";
import { holdsVersions } from "./versions.ts";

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
  Undotted: 2048,
  Precise: 8192,
  ManyDigits: 16384,
} as const;

const DATE_ORDERS = ["dmy", "mdy", "ymd"];
const DECIMAL_MARKS = [".", ","];
/** Beside a style, it admits serial numbers among times and NaN among numbers, as in assembly/input/traits.ts. */
const LENIENT = 256;
const ANY_NUMBER = 2 ** 31 - 1;

/** How a column's different values read in one style. The counts are those of assembly/input/typing.ts. */
export interface Survey {
  choice: string;
  /** The choice as the kernel takes it. */
  style: number;
  fits: number;
  misfits: number;
  traits: number;
  styled: number;
  integerDigits: number;
  scale: number;
  writtenScale: number;
  digest: number;
  namedZones: number;
}

/** A column that is not text. */
export interface Finding {
  kind: number;
  setting: Style["setting"];
  /** The styles that fit equally well. */
  surveys: Survey[];
  /** Whether the values or an option show how the file's author spells, which a typed format does not. */
  isEvidence: boolean;
  usual?: string;
}

/** A column whose values are in the kernel's memory. */
interface Subject {
  kernel: InputKernel;
  text: readonly [bytes: number, offsets: number, count: number];
  origins: number;
  request: ColumnRequest;
  split: Split;
}

function kindOf(type: ColumnType | undefined): number | undefined {
  if (!type) return undefined;
  if (isNumeric(type)) return Kind.Exact;
  return isTemporal(type) ? Kind.Time : type.kind === "boolean" ? Kind.Boolean : undefined;
}

function surveyIn(
  { kernel, text, origins, request }: Subject,
  kind: number,
  choice: string,
  tolerance: number,
): Survey {
  const isLenient =
    kind === Kind.Time ? hintsOf(request.name).isDate : request.type?.kind === "double" || origins & Origin.Float;
  const style = (kind === Kind.Time ? DATE_ORDERS.indexOf(choice) : choice.charCodeAt(0)) | (isLenient ? LENIENT : 0);
  const address = kernel.exports.survey(...text, kind, style, tolerance);
  const [fits, misfits, traits, styled, integerDigits, scale, writtenScale, digest, namedZones] = new Int32Array(
    kernel.bytes.buffer,
    address,
    9,
  );
  return { choice, style, fits, misfits, traits, styled, integerDigits, scale, writtenScale, digest, namedZones };
}

function findAs(subject: Subject, kind: number, tolerance: number): Finding {
  const { origins, split } = subject;
  const setting = kind === Kind.Time ? "dateOrder" : "decimalMark";
  const isTyped = kind !== Kind.Time && (origins & Origin.Scalar) !== 0;
  const given = isTyped ? "." : split.options[setting];
  const all: Survey[] = [];
  for (const choice of given ? [given] : kind === Kind.Time ? DATE_ORDERS : DECIMAL_MARKS) {
    const survey = surveyIn(subject, kind, choice, tolerance);
    all.push(survey);
    if (!survey.misfits && survey.styled < 0) break;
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
    isEvidence: !isTyped && surveys.length === 1 && first.styled >= 0,
    usual: isUsual ? first.choice : undefined,
  };
}

export const hasSemicolons = ({ layout }: Split): boolean => layout.format === "csv" && layout.delimiter === ";";

/** Whether the values can hardly be anything else. Without a decimal comma beside it, 1.234.567 may be a version. */
export function isConvincing({ choice, traits }: Survey, split: Split, isAmount: boolean): boolean {
  if (traits & Trait.Loose && !isAmount) return false;
  return choice !== "," || (traits & Trait.Marked) !== 0 || hasSemicolons(split) || split.options.decimalMark === ",";
}

/** The kind that every value must have. Among times and fractions, a value that is none is a bad row. */
function expectedKind({ type, atLeast, role }: ColumnRequest): number | undefined {
  if (type && type.kind !== "unknown") return kindOf(type);
  if (role === "time" || role === "measure") return role === "time" ? Kind.Time : Kind.Exact;
  return atLeast?.kind === "integer" || atLeast?.kind === "boolean" ? undefined : kindOf(atLeast);
}

/** The kinds that a column of no type yet may have, the likeliest first. */
function possibleKinds({ origins, request }: Subject): number[] {
  const { isAmount, isDate } = hintsOf(request.name);
  // A format with numbers of its own means its strings as text, unless their name says otherwise.
  if (origins === Origin.String) return isAmount ? [Kind.Exact, Kind.Time] : [Kind.Time];
  return isDate ? [Kind.Time, Kind.Exact, Kind.Boolean] : [Kind.Exact, Kind.Time, Kind.Boolean];
}

function findKind(subject: Subject): Finding | undefined {
  const { origins, request, split, text } = subject;
  const stored = kindOf(request.atLeast);
  const { isTime, isId, isAmount } = hintsOf(request.name);
  for (const kind of stored === undefined ? possibleKinds(subject) : [stored]) {
    const finding = findAs(subject, kind, 0);
    const [survey] = finding.surveys;
    const isOnlyBlanks = !survey.fits && text[2] > 0 && stored === undefined;
    // In quotes and under such a name, 20260102 and epochs can only be times.
    const isQuotedTime = kind === Kind.Time && origins === Origin.String && isTime && !isId;
    if (
      !survey.misfits &&
      !isOnlyBlanks &&
      (isQuotedTime || isConvincing(survey, split, isAmount && kind === Kind.Exact))
    )
      return finding;
  }
  return undefined;
}

/** Gives `undefined` for a column of text. */
export function examine(
  kernel: InputKernel,
  column: RawBatch["columns"][number],
  request: ColumnRequest,
  split: Split,
): Finding | undefined {
  const expected = expectedKind(request);
  if (expected === undefined && (request.type ?? request.atLeast)?.kind === "text") return undefined;
  const { values, origins } = column;
  const finding = kernel.scoped((scope) => {
    const text = [scope.put(values.bytes), scope.put(values.offsets), columnLength(values)] as const;
    const subject = { kernel, text, origins, request, split };
    if (expected === undefined) return findKind(subject);
    const finding = findAs(subject, expected, ANY_NUMBER);
    // Fractions that are neither summed nor named as amounts may turn out to be codes, but not by a few odd values.
    const mayBeCodes = expected === Kind.Exact && !request.type && !request.role && !hintsOf(request.name).isAmount;
    return mayBeCodes && finding.surveys[0].misfits > finding.surveys[0].fits ? undefined : finding;
  });
  const hasFractions = finding?.kind === Kind.Exact && finding.surveys[0].writtenScale > 0;
  return hasFractions && !request.type && holdsVersions(column, request) ? undefined : finding;
}
