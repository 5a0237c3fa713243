import { TriecubeError } from "../errors.ts";

export function isMember(value: unknown): value is number {
  return typeof value === "number" && value >>> 0 === value;
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "bigint") return `${value}n`;
  return Object(value) === value ? Object.prototype.toString.call(value) : String(value);
}

export function refuseArgument(subject: string, value: unknown, expected: string): never {
  throw new TriecubeError("INVALID_ARGUMENT", `${subject} is ${describe(value)}. Pass ${expected}.`);
}

export function refuseMember(subject: string, value: unknown): never {
  const remedy = typeof value === "string" ? "; a Dictionary turns strings into such ids" : "";
  refuseArgument(subject, value, `a whole number from 0 to 4294967295${remedy}`);
}

export function checkIterable(subject: string, value: unknown, expected: string): void {
  if (typeof value !== "object" || value === null || !(Symbol.iterator in value))
    refuseArgument(subject, value, expected);
}

export function checkRange(start: number, end: number): void {
  if (start !== 2 ** 32 && !isMember(start)) refuseMember("The start of a range", start);
  if ((end !== 2 ** 32 && !isMember(end)) || end < start) {
    refuseArgument("The end of a range", end, `a whole number from its start, ${start}, to 4294967296`);
  }
}
