// What went wrong, what could not run, and how a soak ended.

import { isPartial } from "../counts.js";
import { el } from "../dom.js";
import {
  formatBytes,
  formatCount,
  formatInUnit,
  formatMany,
  formatTime,
  isKnown,
} from "../format.js";
import { facts, fileTag, table } from "../widgets.js";
import { allEntries, entryOf, letterOf } from "./entries.js";

/** @param {ResultFile[]} files */
export function failuresView(files) {
  const failed = allEntries(files).filter(({ measured }) => measured.status === "failed");
  const rows = failed.map(({ tag, figures, measured }) => [
    [fileTag(tag), figures.label],
    measured.reason,
  ]);
  return table("Failed cases", ["Case", "Cause"], rows);
}

/** @param {ResultFile[]} files */
export function lossesView(files) {
  const rows = allEntries(files).flatMap(({ tag, figures, measured }) =>
    measured.phases
      .filter((phase) => phase.complete === false)
      .map((phase) => [
        [fileTag(tag), figures.label],
        phase.name,
        [phase.loss, !isPartial(phase, "h2d_bytes") && " (the totals are still exact)"],
      ]),
  );
  return table("Phases that lost events", ["Case", "Phase", "What is missing"], rows);
}

/** @param {ResultFile[]} files */
export function skipsView(files) {
  const cards = files.flatMap((file) =>
    file.analysis.skips.map(({ reason, cases }) => {
      const entries = cases.map((at) => entryOf(files, file, at));
      const names = new Set(entries.map((entry) => entry.measured.name));
      return el(
        "div",
        { class: "card" },
        el(
          "p",
          {},
          fileTag(entries[0].tag),
          el("strong", {}, `${formatMany(cases.length, "case")}: `),
          reason,
        ),
        el("p", { class: "aside" }, [...names].join(", ")),
      );
    }),
  );
  return cards.length > 0 && cards;
}

/** @param {Soak | undefined} soak */
export function soakWarning(soak) {
  const causes = [
    !!soak?.mismatches && "a pass failed",
    Object.values(soak?.resources ?? {}).some(({ grew }) => grew) && "a resource grew",
  ].filter(Boolean);
  return (
    causes.length > 0 && el("p", { class: "failed" }, `The soak FAILED: ${causes.join(", and ")}.`)
  );
}

/** @param {Soak} soak */
function soakTables(soak) {
  const cases = (soak.cases ?? []).map((one) => [
    one.name,
    formatBytes(one.bytes),
    ...[one.p50_ns, one.p95_ns, one.p99_ns].map(formatTime),
    isKnown(one.drift) ? `${one.drift < 0 ? "" : "+"}${(100 * one.drift).toFixed(1)}%` : "–",
  ]);
  const kinds = [
    ["rss_bytes", "Host memory", "bytes"],
    ["gpu_bytes", "GPU memory", "bytes"],
    ["descriptors", "Descriptors", "count"],
  ];
  const resources = kinds.map(([key, name, unit]) => {
    const { first, last, peak, grew } = soak.resources?.[key] ?? {};
    const trend = grew ? el("strong", { class: "failed" }, "grew") : grew === false ? "flat" : "–";
    return [name, ...[first, last, peak].map((value) => formatInUnit(value, unit)), trend];
  });
  return [
    table("Soaked cases", ["Case", ">Size", ">p50", ">p95", ">p99", ">Drift"], cases),
    table("Resources", ["Resource", ">First", ">Last", ">Peak", "Trend"], resources),
  ];
}

/** @param {ResultFile[]} files */
export function soakView(files) {
  const cards = files.flatMap(({ document: { soak } }, index) => {
    if (!soak) return [];
    const summary = facts([
      ["File", letterOf(files, index)],
      ["Duration", formatTime(soak.duration_ns)],
      ["Rounds", formatCount(soak.rounds)],
      ["Failed passes", formatCount(soak.mismatches)],
    ]);
    return [el("div", { class: "card" }, summary, soakTables(soak), soakWarning(soak))];
  });
  return cards.length > 0 && cards;
}
