import { requireTool } from "./tools.ts";

/** Starts the Firefox that `FIREFOX` names, or Debian's. Playwright drives only its own build, so Puppeteer does it. */
export function launchFirefox() {
  const executablePath = process.env.FIREFOX ?? "/usr/bin/firefox-esr";
  return requireTool("puppeteer-core").launch({ browser: "firefox", executablePath });
}

/** Opens a page in Chromium, and gives the text that it puts in its <output>. Anything that goes wrong in the page is an error. */
export async function outputOf(browser, url, act = async (_page) => {}) {
  const page = await browser.newPage();
  const failed = new Promise((_, fail) => {
    page.on("pageerror", fail);
    page.on("console", (message) => {
      if (message.type() === "error" && !message.location().url.endsWith("favicon.ico")) fail(Error(message.text()));
    });
  });
  const shown = page
    .goto(url)
    .then(() => act(page))
    .then(() => page.locator("output:not(:empty)").textContent());
  try {
    return await Promise.race([shown, failed]);
  } finally {
    await page.close();
  }
}
