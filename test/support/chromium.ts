import { existsSync } from "node:fs";
import { build } from "esbuild";
import { chromium } from "playwright-core";

const USUAL_PATHS = ["/usr/bin/chromium", "/usr/bin/chromium-browser", "/usr/bin/google-chrome"];

/** Starts the browser that `CHROMIUM` names, or the system's, or the one that Playwright installed. */
export function launchChromium() {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? USUAL_PATHS.find(existsSync) });
}

/** Bundles a module's source, with paths from the repository's root, into a script that sets the global `name`. */
export async function bundleForPage(name, source) {
  const stdin = { contents: source, resolveDir: process.cwd() };
  const { outputFiles } = await build({ stdin, bundle: true, globalName: name, write: false });
  return outputFiles[0].text;
}
