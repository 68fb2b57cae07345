// The report on results: the answer first, then the evidence.

import { el, fill } from "../dom.js";
import { formatNumber, typeset } from "../format.js";
import { hmmBlockers, machineFacts, provenance } from "../machine.js";
import { PageMapView } from "../page_map/view.js";
import { facts, fileTag, guarded, warning } from "../widgets.js";
import { allEntries, letterOf } from "./entries.js";
import { failuresView, lossesView, skipsView, soakView, soakWarning } from "./outcomes.js";
import { probeSections } from "./probes.js";

/**
 * @param {ResultFile} file
 * @param {string} letter
 */
function resultAnswer(file, letter) {
  const { platform, settings, interrupted } = file.document;
  const { conclusions, tally, link_limit: link } = file.analysis;
  const [claim, ...evidence] = typeset(conclusions[0]).split(": ");
  const failed = el(
    "span",
    { class: tally.failed > 0 ? "failed" : null },
    `${tally.failed} failed`,
  );
  return el(
    "div",
    { class: "answer" },
    el("p", { class: "aside" }, fileTag(letter), provenance(file)),
    el("p", { class: "lead" }, claim, evidence.length > 0 && ":"),
    el("p", { class: "follow" }, evidence.join(": "), " ", typeset(conclusions[1] ?? "")),
    facts([
      ["Memory mode", platform?.mode ?? "unknown"],
      ...machineFacts(platform, settings?.device ?? 0),
      ["Link, measured", link && `${formatNumber(link.gigabytes_per_second)} GB/s`],
      ["Cases", [`${tally.passed} passed, `, failed, `, ${tally.skipped} skipped`]],
    ]),
    interrupted && warning("The run was interrupted: these are the cases that had finished."),
    !!settings?.driver_refusal &&
      warning(`The driver's counters were not used: ${settings.driver_refusal}`),
    !!settings?.cupti_refusal && warning(`CUPTI was not used: ${settings.cupti_refusal}`),
    soakWarning(file.document.soak),
    hmmBlockers(platform),
  );
}

/** @param {ResultFile[]} files */
function casePageMaps(files) {
  const mapped = allEntries(files).flatMap(({ tag, figures, measured }) =>
    measured.page_map ? [{ label: `${tag} ${figures.label}`.trim(), map: measured.page_map }] : [],
  );
  if (mapped.length === 0) return null;
  const holder = el("div");
  const cases = el(
    "select",
    {},
    mapped.map(({ label }) => el("option", {}, label)),
  );
  const show = () =>
    fill(
      holder,
      guarded(() => new PageMapView(mapped[cases.selectedIndex].map).element),
    );
  cases.addEventListener("change", show);
  show();
  const caution = "From the counted pass, which recording every event slows down.";
  const controls = el(
    "label",
    { class: "controls" },
    "Case",
    cases,
    el("span", { class: "aside" }, caution),
  );
  return el("div", { class: "card" }, controls, holder);
}

/**
 * @param {ResultFile[]} files
 * @returns {{answers: Content, sections: [title: string, content: Content][]}}
 */
export function resultsReport(files) {
  return {
    answers: files.map((file, index) => guarded(() => resultAnswer(file, letterOf(files, index)))),
    sections: [
      ["Failed", failuresView(files)],
      ["Page map", guarded(() => casePageMaps(files))],
      ...probeSections(files),
      ["Soak", guarded(() => soakView(files))],
      ["Incomplete", lossesView(files)],
      ["Skipped", skipsView(files)],
    ],
  };
}
