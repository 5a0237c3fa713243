// Compiles each file of assembly/modules/ into src/kernel/generated/: the WASM as text, and its exports' types.
// Arguments name the modules to build; with none, every module whose sources changed is built.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { moduleToText } from "../src/kernel/module-text.ts";

const MODULES = "assembly/modules";
const OUTPUT = "src/kernel/generated";
/** Keeps function names, for profiles. */
const NAMED = process.env.KERNEL_NAMES === "1";
/** A module named `shared-*` takes a memory of up to 4 GiB, which its instances on several threads have in common. */
const SHARED_MEMORY = [
  "--enable",
  "threads",
  "--importMemory",
  "--sharedMemory",
  "--zeroFilledMemory",
  "--maximumMemory",
  "65536",
];

function sourcesOf(file: string, found = new Map<string, string>()): Map<string, string> {
  if (found.has(file)) return found;
  const text = readFileSync(file, "utf8");
  found.set(file, text);
  for (const [, path] of text.matchAll(/from "(\.[^"]+)"/g)) sourcesOf(join(dirname(file), `${path}.ts`), found);
  return found;
}

function stampOf(entry: string): string {
  const settings = ["asconfig.json", "scripts/build-kernels.ts", "src/kernel/module-text.ts"].map((file) =>
    readFileSync(file, "utf8"),
  );
  const hash = createHash("sha256").update([NAMED, ...settings, ...sourcesOf(entry).values()].join("\0"));
  return `// Generated from ${entry} (${hash.digest("hex").slice(0, 16)}).\n`;
}

async function compile(entry: string): Promise<{ wasm: Uint8Array; declarations: string }> {
  const asc = await import("assemblyscript/asc");
  const files = new Map<string, Uint8Array | string>();
  const flags = [...(NAMED ? ["--debug"] : []), ...(basename(entry).startsWith("shared-") ? SHARED_MEMORY : [])];
  const { error } = await asc.main([entry, "-o", "kernel.wasm", "--bindings", "raw", ...flags], {
    stderr: process.stderr,
    writeFile: (name, contents) => void files.set(name, contents),
  });
  if (error) throw new Error(`${entry}: ${error.message}`);
  return { wasm: files.get("kernel.wasm") as Uint8Array, declarations: files.get("kernel.d.ts") as string };
}

async function build(name: string): Promise<void> {
  const entry = `${MODULES}/${name}.ts`;
  const target = `${OUTPUT}/${name}.ts`;
  const stamp = stampOf(entry);
  if (existsSync(target) && readFileSync(target, "utf8").startsWith(stamp)) return;
  const { wasm, declarations } = await compile(entry);
  const camel = name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
  const type = `${camel[0].toUpperCase()}${camel.slice(1)}Exports`;
  // WASM hands booleans over as 0 and 1.
  const functions = [...declarations.matchAll(/export function (.*;)/g)].map(
    ([, signature]) => `  ${signature.replace(/\): boolean;/, "): number;")}\n`,
  );
  // The compiler keeps only one of two exports with the same name, and does not say so.
  const names = functions.map((signature) => signature.slice(0, signature.indexOf("(")).trim());
  const repeated = names.find((one, i) => names.indexOf(one) !== i);
  if (repeated) throw new Error(`${entry} exports two functions named ${repeated}. Rename one.`);
  const source = `${stamp}import { KernelModule } from "../module.ts";

export interface ${type} {
  memory: WebAssembly.Memory;
${functions.join("")}}

export const ${camel}Module: KernelModule<${type}> = /* @__PURE__ */ new KernelModule(
  "${moduleToText(wasm)}",
);
`;
  const temporary = `${target}.${process.pid}`;
  writeFileSync(temporary, source);
  renameSync(temporary, target);
  console.error(`${name}: ${wasm.length} bytes of WASM`);
}

mkdirSync(OUTPUT, { recursive: true });
const named = process.argv.slice(2);
for (const name of named.length ? named : readdirSync(MODULES).map((file) => basename(file, ".ts"))) await build(name);
