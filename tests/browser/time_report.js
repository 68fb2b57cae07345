// Prints the seconds until a report's page map answers the pointer, and for one zoom after that.
// usage: node time_report.js REPORT

import { pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });

const start = performance.now();
await page.goto(pathToFileURL(process.argv[2]).href);
await page.waitForFunction(() => document.querySelector(".readout")?.textContent);
await page.hover(".map", { position: { x: 500, y: 130 } });
await page.waitForSelector(".tip");
const open = (performance.now() - start) / 1000;

const zoom = await page.evaluate(async () => {
  const pressed = performance.now();
  document.querySelector("[aria-label='Zoom in']").click();
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return (performance.now() - pressed) / 1000;
});
console.log(JSON.stringify({ open, zoom }));
await browser.close();
