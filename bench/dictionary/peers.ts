// The peers that run in their own languages: marisa-trie needs g++ and libmarisa-dev, and Kylin a JDK and Maven.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { CACHE } from "../harness.ts";

const FOLDER = resolve(`${CACHE}/dictionary`);
export const SORTED_FILE = `${FOLDER}/sorted.txt`;
export const SHUFFLED_FILE = `${FOLDER}/shuffled.txt`;

/** The newest that runs on what Maven Central serves: later ones need a shaded Guava that it lacks. */
export const KYLIN_VERSION = "2.6.6";
const KYLIN_ARTIFACTS = [
  `org.apache.kylin:kylin-core-dictionary:${KYLIN_VERSION}`,
  `org.apache.kylin:kylin-core-common:${KYLIN_VERSION}`,
  "com.google.guava:guava:14.0",
  "commons-logging:commons-logging:1.2",
  "org.slf4j:slf4j-api:1.7.36",
  "org.slf4j:slf4j-nop:1.7.36",
];

/** Bytes in all, and nanoseconds a key. */
export interface Figures {
  bytes: number;
  fromSorted?: number;
  fromShuffled?: number;
  encode?: number;
  idOf: number;
  at?: number;
  /** The number of keys, how many probes were found, and the bytes of the keys that their ids gave back. */
  answer: number[];
}

const run = (program: string, ...parameters: (string | number)[]): string =>
  execFileSync(program, parameters.map(String), { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

export function preparePeers(): void {
  mkdirSync(FOLDER, { recursive: true });
  run("g++", "-O3", "-o", `${FOLDER}/marisa`, "bench/dictionary/marisa.cpp", "-lmarisa");
  for (const artifact of KYLIN_ARTIFACTS) {
    if (existsSync(`${FOLDER}/${artifact.split(":").slice(1).join("-")}.jar`)) continue;
    run("mvn", "-B", "-q", "dependency:copy", `-Dartifact=${artifact}`, `-DoutputDirectory=${FOLDER}`);
  }
  run("javac", "-cp", `${FOLDER}/*`, "-d", FOLDER, "bench/dictionary/KylinForest.java");
}

export const marisaVersion = (): string => run("pkg-config", "--modversion", "marisa").trim();

export function measureMarisa(tries: number, probes: number): Figures {
  return JSON.parse(run(`${FOLDER}/marisa`, SORTED_FILE, SHUFFLED_FILE, tries, probes));
}

export function measureKylin(probes: number): Figures {
  return JSON.parse(run("java", "-cp", `${FOLDER}:${FOLDER}/*`, "KylinForest", SORTED_FILE, SHUFFLED_FILE, probes));
}
