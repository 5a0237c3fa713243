// The licences of the packages whose code the standalone bundles hold.
import { readdirSync, readFileSync } from "node:fs";
import type { Metafile } from "esbuild";

const HEADING = "The bundles in this folder hold code of these packages.";
const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(`${folder}/${file}`, "utf8").trim());
  return [`==== ${name} ${version} (${license})`, ...texts].join("\n\n");
}

export function licenseNotices(bundles: Metafile[]): string {
  const inputs = bundles.flatMap(({ outputs }) => Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs)));
  const folders = new Set(inputs.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  return `${[HEADING, ...[...folders].sort().map(noticeOf)].join("\n\n")}\n`;
}
