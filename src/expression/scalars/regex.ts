import type { Scalar } from "./scalar.ts";

export async function loadRegexLibrary(): Promise<void> {}

export const isRegexCall = (name: string): boolean => name.startsWith("regexp_");

export const REGEX_SCALARS: Record<string, Scalar> = {};
