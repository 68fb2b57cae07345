// The report on traces: the findings first, then the page map and the tables.

import { countFigure, gpuFaultUnit } from "./counts.js";
import { el } from "./dom.js";
import { formatBytes, formatCount, formatMany, formatTime } from "./format.js";
import { hmmBlockers, machineFacts, provenance } from "./machine.js";
import { PageMapView } from "./page_map/view.js";
import { button, disclosure, facts, guarded, table, warning } from "./widgets.js";

const FINDINGS_AT_THE_TOP = 3;
const ROWS_AT_FIRST = 12;

/** @typedef {(finding: Finding) => (() => void) | null} Locator What shows a finding on the map. */

/**
 * @param {Finding} finding
 * @param {Locator} locate
 */
function findingView(finding, locate) {
  const show = locate(finding);
  return el(
    "li",
    { class: "finding card" },
    el(
      "h3",
      {},
      finding.title,
      el("span", { class: "cost" }, `about ${formatTime(finding.estimated_time_ns)}`),
    ),
    el("p", {}, el("strong", {}, `${finding.allocation_name}: `), finding.evidence),
    el("p", {}, finding.advice),
    el("pre", { tabindex: 0 }, el("code", {}, finding.code)),
    show && button("Show on the page map", show),
  );
}

/**
 * @param {Finding[]} findings
 * @param {Locator} locate
 */
function findingsView(findings, locate) {
  const list = (/** @type {Finding[]} */ some) =>
    el(
      "ol",
      { class: "findings" },
      some.map((finding) => findingView(finding, locate)),
    );
  const rest = findings.slice(FINDINGS_AT_THE_TOP);
  return [
    list(findings.slice(0, FINDINGS_AT_THE_TOP)),
    rest.length > 0 && disclosure(formatMany(rest.length, "smaller finding"), () => list(rest)),
  ];
}

/** @param {TraceSummary} trace */
function traceVerdict({ findings = [], allocations = [], totals, level, cut_short: cutShort }) {
  const [first] = findings;
  if (first) return `${first.title}: about ${formatTime(first.estimated_time_ns)}.`;
  if (level === "counts")
    return "Only totals were collected; findings need --level faults or full.";
  if (cutShort || totals.complete === false) return "No finding in the part that was recorded.";
  return allocations.length > 0
    ? "No finding: none of the known costly patterns is in this trace."
    : "No managed memory was used.";
}

/**
 * @param {TraceFile} file
 * @param {Locator} locate
 */
function traceAnswer(file, locate) {
  const trace = file.document;
  const [faultKey, faultUnit] = gpuFaultUnit([trace.totals]);
  return el(
    "div",
    { class: "answer" },
    el("p", { class: "aside" }, provenance(file)),
    el("p", { class: "lead" }, traceVerdict(trace)),
    facts([
      ["To GPU", countFigure(trace.totals, "h2d_bytes")],
      ["To CPU", countFigure(trace.totals, "d2h_bytes")],
      [faultUnit, countFigure(trace.totals, faultKey)],
      ["CPU faults", countFigure(trace.totals, "cpu_faults")],
      ["Duration", formatTime(trace.duration_ns)],
      ["In kernels", formatTime(trace.kernel_time_ns)],
      ["Level", trace.level],
      ["What-if", trace.what_if?.policy],
      ["Memory mode", trace.memory_mode],
      ...machineFacts({ ...trace.platform, ...(trace.gpu && { gpus: [{ name: trace.gpu }] }) }, 0),
    ]),
    trace.cut_short && warning("The trace was cut short: this is what had been written."),
    trace.totals.complete === false && warning(`Events were lost: ${trace.totals.loss}`),
    trace.notes?.map(warning),
    hmmBlockers(trace.platform),
    findingsView(trace.findings ?? [], locate),
  );
}

/**
 * @template {Traffic} T
 * @param {TraceSummary} trace
 * @param {string[]} headings The first names the table.
 * @param {T[]} items
 * @param {(item: T) => Content[]} cellsOf
 */
function trafficTable(trace, headings, items, cellsOf) {
  /** @type {CountKey[]} */
  const keys = ["h2d_bytes", "d2h_bytes", "gpu_fault_instances", "cpu_faults"];
  const estimated = trace.bytes_estimated ? ", estimated" : "";
  const all = [
    ...headings,
    `>To GPU${estimated}`,
    `>To CPU${estimated}`,
    ">GPU fault instances",
    ">CPU faults",
  ];
  const { complete, loss } = trace.totals;
  const rowOf = (/** @type {T} */ item) => [
    item.name,
    ...cellsOf(item),
    ...keys.map((key) => countFigure({ ...item, complete, loss }, key)),
  ];
  const tableOf = (/** @type {T[]} */ some) => table(headings[0], all, some.map(rowOf));
  const rest = items.slice(ROWS_AT_FIRST);
  const more =
    rest.length > 0 && disclosure(formatMany(rest.length, "more row"), () => tableOf(rest));
  return (
    items.length > 0 && el("div", { class: "card" }, tableOf(items.slice(0, ROWS_AT_FIRST)), more)
  );
}

/** @param {TraceSummary} trace */
function traceTables(trace) {
  const { other_allocations: others, unattributed } = trace;
  /** @type {(Traffic & {bytes?: number})[]} */
  const allocations = [
    ...(trace.allocations ?? []),
    ...(others?.count ? [{ ...others, name: formatMany(others.count, "other allocation") }] : []),
    ...(unattributed ? [{ ...unattributed, name: "unattributed" }] : []),
  ];
  const allocators = trace.allocators?.map(({ name, count, bytes }) => [
    name,
    formatCount(count),
    formatBytes(bytes),
  ]);
  return [
    trafficTable(trace, ["Allocation", ">Size"], allocations, (one) => [formatBytes(one.bytes)]),
    trafficTable(trace, ["Kernel", ">Launches", ">Time"], trace.kernels ?? [], (one) => [
      formatCount(one.launches),
      formatTime(one.time_ns),
    ]),
    trafficTable(trace, ["NVTX range", ">Count", ">Time"], trace.ranges ?? [], (one) => [
      formatCount(one.count),
      formatTime(one.time_ns),
    ]),
    trafficTable(trace, ["CPU faults at"], trace.cpu_fault_sites ?? [], () => []),
    !!allocators?.length &&
      el(
        "div",
        { class: "card" },
        table("Allocators", ["Allocator", ">Allocations", ">Bytes"], allocators),
      ),
  ];
}

/** @param {TraceFile[]} files */
function traceComparison(files) {
  const [faultKey, faultUnit] = gpuFaultUnit(files.map((file) => file.document.totals));
  const rows = files.map(({ path, document: trace }) => [
    path,
    formatTime(trace.duration_ns),
    formatTime(trace.kernel_time_ns),
    ...[/** @type {const} */ ("h2d_bytes"), /** @type {const} */ ("d2h_bytes"), faultKey].map(
      (key) => countFigure(trace.totals, key),
    ),
    formatCount(trace.findings?.length),
  ]);
  const headings = [
    "Trace",
    ">Duration",
    ">In kernels",
    ">To GPU",
    ">To CPU",
    `>${faultUnit}`,
    ">Findings",
  ];
  return el("div", { class: "card" }, table("The traces side by side", headings, rows));
}

/** @param {TraceFile} file */
function traceParts(file) {
  const { page_map: map, origin_ns: origin, findings = [] } = file.document;
  const view = map?.lanes.length
    ? new PageMapView(
        map,
        findings.map((one) => one.allocation),
      )
    : null;
  /** @type {Locator} */
  const locate = ({ allocation: lane, offset, bytes, begin_ns: begin, end_ns: end }) => {
    if (!view || !map?.lanes.some(({ id }) => id === lane)) return null;
    const shift = origin - map.start_ns;
    return () => view.reveal({ lane, offset, bytes, from: begin + shift, to: end + shift });
  };
  return {
    answer: traceAnswer(file, locate),
    map: view && el("div", { class: "card" }, view.element),
    tables: traceTables(file.document),
  };
}

/**
 * @param {TraceFile[]} files
 * @returns {{answers: Content, sections: [title: string, content: Content][]}}
 */
export function tracesReport(files) {
  if (files.length > 1) {
    const whole = (/** @type {TraceFile} */ file) => guarded(() => Object.values(traceParts(file)));
    const name = (/** @type {TraceFile} */ file) => file.path.split("/").at(-1) ?? "";
    return {
      answers: traceComparison(files),
      sections: files.map((file) => [name(file), whole(file)]),
    };
  }
  const { answer, map, tables } = traceParts(files[0]);
  return {
    answers: answer,
    sections: [
      ["Page map", map],
      ["Where the traffic came from", tables],
    ],
  };
}
