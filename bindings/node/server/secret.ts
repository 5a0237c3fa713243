import { createHash, randomBytes, timingSafeEqual } from "node:crypto";

/** 128 random bits, in characters that need no escaping in a URL or a shell. */
export const newSecret = (): string => randomBytes(16).toString("hex");

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Takes a time that tells nothing of where two secrets differ. */
export const isSameSecret = (given: string, secret: string): boolean => timingSafeEqual(digest(given), digest(secret));
