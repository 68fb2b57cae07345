// The Perfetto UI in $PERFETTO_UI, served from disk. Its other requests are refused.

import { existsSync } from "node:fs";
import { join } from "node:path";

const ORIGIN = "http://localhost";

function serve(route) {
  const { origin, pathname } = new URL(route.request().url());
  const path = join(process.env.PERFETTO_UI, pathname === "/" ? "index.html" : pathname);
  return origin === ORIGIN && existsSync(path) ? route.fulfill({ path }) : route.abort();
}

async function runQuery(sql) {
  const [engine] = globalThis.globals.engines.values();
  const result = await engine.query(sql);
  const rows = [];
  for (const row = result.iter({}); row.valid(); row.next())
    rows.push(result.columns().map((column) => row.get(column)));
  return rows.map((row) => row.map((value) => (typeof value === "bigint" ? Number(value) : value)));
}

/** Opens the timeline, and gives `check` a function from SQL to rows, and the page. */
export async function inPerfetto(browser, timeline, check) {
  const context = await browser.newContext({ serviceWorkers: "block" });
  try {
    await context.route("**/*", serve);
    const page = await context.newPage();
    page.setDefaultTimeout(120_000);
    await page.goto(ORIGIN);
    await page.setInputFiles("input.trace_file", timeline);
    await page.waitForSelector(".track-group-panel");
    await check((sql) => page.evaluate(runQuery, sql), page);
  } finally {
    await context.close();
  }
}
