// Saves a picture of a report's page map, as docs/images/page-map.png was made.
// usage: node photograph.js REPORT PICTURE

import { pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

const [report, picture] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({
  viewport: { width: 1240, height: 900 },
  deviceScaleFactor: 2,
});
await page.goto(pathToFileURL(report).href);
await page.waitForFunction(() => document.querySelector(".readout")?.textContent);
await page.locator(".card:has(.page-map)").screenshot({ path: picture });
await browser.close();
