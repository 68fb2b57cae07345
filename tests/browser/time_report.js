// Prints the seconds until a report's page map answers the pointer, the CPU seconds that the page's
// process took for that, and the seconds for one zoom.
// usage: node time_report.js REPORT

import { pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });

const tools = await page.context().newCDPSession(page);
await tools.send("Performance.enable");

const start = performance.now();
await page.goto(pathToFileURL(process.argv[2]).href);
await page.waitForFunction(() => document.querySelector(".readout")?.textContent);
await page.hover(".map", { position: { x: 500, y: 130 } });
await page.waitForSelector(".tip");
const open = (performance.now() - start) / 1000;

const { metrics } = await tools.send("Performance.getMetrics");
const cpu = metrics.find(({ name }) => name === "ProcessTime").value;

const zoom = await page.evaluate(async () => {
  const pressed = performance.now();
  document.querySelector("[aria-label='Zoom in']").click();
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return (performance.now() - pressed) / 1000;
});
console.log(JSON.stringify({ open, cpu, zoom }));
await browser.close();
