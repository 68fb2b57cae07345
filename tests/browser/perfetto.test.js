import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { inPerfetto } from "./perfetto_ui.js";
import { RECORDED, SCRATCH, TRACES, browser, umscope } from "./support.js";

function pageMaps(files) {
  return JSON.parse(umscope("report", ...files, "--json"))
    .files.flatMap(({ document }) => document.cases ?? [document])
    .map((holder) => holder.page_map);
}

/** Nothing was dropped or cut on the way in: each map is a process with its spans and totals. */
async function assertImported(query, maps) {
  assert.deepEqual(await query("select name from stats where value and severity != 'info'"), []);
  const sticksOut = await query(`select count(*) from slice as inside join slice as outside
    on inside.parent_id = outside.id where inside.ts + inside.dur > outside.ts + outside.dur`);
  assert.deepEqual(sticksOut, [[0]]);
  for (const [index, map] of maps.entries()) {
    const ofMap = `join process using (upid) where pid = ${index + 1}`;
    const slices = await query(`select ts, dur from slice join thread_track as t on track_id = t.id
      join thread using (utid) ${ofMap} order by ts, dur desc`);
    assert.equal(slices.length, map.spans.length);
    for (const [at, [, begin, end]] of map.spans.entries()) {
      // Perfetto reads microseconds as a double, and truncates to nanoseconds.
      const off = Math.max(Math.abs(slices[at][0] - begin), Math.abs(slices[at][1] - end + begin));
      assert.ok(off <= 1, `${slices[at]} is not the span from ${begin} to ${end}`);
    }

    for (const [layer, total] of Object.entries(map.totals)) {
      const [[area]] = await query(`select total(value * width) from (
        select value, (lead(ts) over (order by ts) - ts) / ${map.column_ns} as width from counter
        join process_counter_track as t on track_id = t.id ${ofMap} and t.name glob '${layer} *')`);
      assert.equal(area, total, layer);
    }
  }
}

function opens(files, check = () => {}) {
  const timeline = join(SCRATCH, "timeline.perfetto.json");
  umscope("report", ...files, "-o", timeline);
  return inPerfetto(browser, timeline, async (query, page) => {
    await assertImported(query, pageMaps(files));
    await check(query, page);
  });
}

test("every recording opens with its spans and totals", () =>
  opens([
    join(RECORDED, "page-map.json"),
    ...TRACES.filter((path) => !path.endsWith("-counts.umtrace")),
  ]));

test("there are tracks for kernels, faults, migrations and resident bytes", () =>
  opens([join(SCRATCH, "ping-pong.umtrace")], async (query, page) => {
    for (const title of ["kernels", "cpu_faults", "h2d_fault_bytes", "resident on GPU"])
      await page.locator(".track-shell", { hasText: title }).first().waitFor();
    const resident = await query(`select min(value), max(value) from counter
      join counter_track on track_id = counter_track.id where name glob 'resident on GPU*'`);
    assert.deepEqual(resident, [[0, 2 ** 21]]);
  }));

test("a long loop over many kernels, whose merged spans all overlap", () =>
  opens([join(SCRATCH, "many-kernels.umtrace")]));

test("names stay text", () =>
  opens([join(SCRATCH, "hostile.umtrace")], async (query, page) => {
    const names = (await query("select distinct name from slice")).flat();
    assert.ok(names.includes("</script><img src=x onerror=window.broken=1>"));
    assert.equal(await page.evaluate(() => globalThis.broken), undefined);
  }));
