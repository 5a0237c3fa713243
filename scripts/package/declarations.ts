// The type declarations that the exports reach, once, for both `import` and `require`.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { EXPORTS } from "./modules.ts";

const RELATIVE_IMPORT = /"(\.\.?\/[^"]+)\.ts"/g;
/** Only internal names use these, and a project with just Node's types lacks them. */
const WASM_TYPE = /\bWebAssembly\.\w+/g;

export async function writeDeclarations(outdir: string): Promise<void> {
  const emitted = `${outdir}/emitted`;
  const flags = ["--declaration", "--emitDeclarationOnly", "--noCheck", "--outDir", emitted];
  // tsc skips the files that it complains of, which matters only if an export reaches one.
  const complaints = await new Promise((done) =>
    execFile(process.execPath, ["node_modules/typescript/bin/tsc", ...flags], (_, stdout) => done(stdout)),
  );

  const modules = Object.entries(EXPORTS).map(([name, source]) => [name, source.replace(/\.ts$/, "")]);
  const reached = new Set(modules.map(([, module]) => module));
  for (const module of reached) {
    const folder = posix.dirname(module);
    if (!existsSync(`${emitted}/${module}.d.ts`)) throw new Error(`${module}.ts has no declarations.\n${complaints}`);
    const text = readFileSync(`${emitted}/${module}.d.ts`, "utf8");
    for (const [, path] of text.matchAll(RELATIVE_IMPORT)) reached.add(posix.join(folder, path));
    mkdirSync(`${outdir}/types/${folder}`, { recursive: true });
    writeFileSync(
      `${outdir}/types/${module}.d.ts`,
      text.replace(RELATIVE_IMPORT, '"$1.js"').replace(WASM_TYPE, "unknown"),
    );
  }
  rmSync(emitted, { recursive: true });

  // Both kinds of module may import CommonJS declarations; the reverse is an error.
  writeFileSync(`${outdir}/types/package.json`, '{ "type": "commonjs" }\n');
  for (const [name, module] of modules) {
    for (const ending of ["d.ts", "d.cts"]) {
      writeFileSync(`${outdir}/${name}.${ending}`, `export * from "./types/${module}.js";\n`);
    }
  }
}
