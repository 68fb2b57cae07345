// A section for each probe, with the same probe of several files overlaid.

import { el } from "../dom.js";
import { formatBytes, formatInUnit, isKnown, typeset } from "../format.js";
import { fileTag, guarded, table } from "../widgets.js";
import { entryOf, letterOf, lineUp } from "./entries.js";
import { latencyView } from "./latency_chart.js";
import { sweepView } from "./sweep_chart.js";
import { variantsView } from "./variants.js";

/** @param {Entry[]} entries */
function metricsView(entries) {
  const metrics = entries.flatMap((entry) =>
    (entry.measured.metrics ?? []).map((metric) => ({ entry, metric })),
  );
  const rows = metrics.map(({ entry, metric }) => [
    [fileTag(entry.tag), entry.figures.short_label],
    metric.name,
    formatInUnit(metric.value, metric.unit),
    isKnown(metric.predicted) && formatInUnit(metric.predicted, metric.unit),
    [
      metric.agrees === false && el("strong", { class: "partial" }, "The machine disagrees. "),
      metric.model,
    ],
  ]);
  const predicts = metrics.some(({ metric }) => isKnown(metric.predicted));
  const headings = ["Case", "Figure", ">Measured", ...(predicts ? [">Predicted", "Model"] : [])];
  return table("The probe's own figures", headings, rows);
}

/**
 * @param {ResultFile[]} files
 * @param {{file: ResultFile, group: Group}[]} parts
 */
function groupView(files, parts) {
  const all = parts.flatMap(({ file, group }) => group.cases.map((at) => entryOf(files, file, at)));
  const entries = lineUp(all, (entry) => entry.figures.label).flat();
  const verdicts = parts.map(({ file, group }) => {
    const tag = fileTag(letterOf(files, files.indexOf(file)));
    return group.conclusions.length > 0 && el("p", {}, tag, typeset(group.conclusions.join(" ")));
  });
  return el(
    "div",
    { class: "card" },
    el("h3", {}, `At ${formatBytes(parts[0].group.bytes)}`),
    verdicts,
    variantsView(entries),
    metricsView(entries),
    latencyView(entries),
  );
}

/**
 * A short sweep is shown case by case, and gets a chart only to place a crossover.
 * @param {ResultFile[]} files
 * @param {{file: ResultFile, sweep: Sweep}[]} parts
 */
function sweepCard(files, parts) {
  const { axis, bytes, long } = parts[0].sweep;
  const noted = parts.some(({ sweep }) => sweep.series.some((series) => series.crossovers.length));
  const title = `By ${axis}${isKnown(bytes) ? `, at ${formatBytes(bytes)}` : ""}`;
  return (
    (long || noted) && el("div", { class: "card" }, el("h3", {}, title), sweepView(files, parts))
  );
}

/**
 * @param {ResultFile[]} files
 * @returns {[title: string, content: Content][]}
 */
export function probeSections(files) {
  const groups = files.flatMap((file) => file.analysis.groups.map((group) => ({ file, group })));
  const sweeps = files.flatMap((file) => file.analysis.sweeps.map((sweep) => ({ file, sweep })));
  const cards = [
    ...lineUp(groups, ({ group }) => [group.probe, group.bytes, group.question]).map((parts) => ({
      about: parts[0].group,
      build: () => groupView(files, parts),
    })),
    ...lineUp(sweeps, ({ sweep }) => [sweep.probe, sweep.axis, sweep.bytes, sweep.long]).map(
      (parts) => ({
        about: parts[0].sweep,
        build: () => sweepCard(files, parts),
      }),
    ),
  ];
  const probes = new Set(
    files.flatMap((file) => file.document.cases.map(({ name }) => name.split("/")[0])),
  );
  return [...probes].flatMap((probe) => {
    const own = cards.filter(({ about }) => about.probe === probe);
    const content = lineUp(own, ({ about }) => about.question).map((same) => [
      el("p", { class: "question" }, same[0].about.question),
      same.map(({ build }) => guarded(build)),
    ]);
    return own.length > 0 ? [[probe, content]] : [];
  });
}
