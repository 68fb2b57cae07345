// The machine that a file was recorded on.

import { el } from "./dom.js";
import { disclosure } from "./widgets.js";

/**
 * @param {Platform | null | undefined} platform
 * @param {number} device
 * @returns {[string, Content][]}
 */
export function machineFacts(platform, device) {
  const gpu = platform?.gpus?.[device];
  const { generation, width } = gpu?.pcie ?? {};
  return [
    ["HMM", platform?.hmm?.state ?? "unknown"],
    ["GPU", gpu?.name],
    ["PCIe", generation && width ? `${generation}.0 ×${width}` : null],
    ["Driver", platform?.driver?.version],
    ["Linux", platform?.kernel?.release],
  ];
}

/** @param {Platform | null | undefined} platform */
export function hmmBlockers(platform) {
  const blockers = platform?.hmm?.blockers ?? [];
  const item = (/** @type {{evidence: string, fix: string}} */ { evidence, fix }) =>
    el("li", {}, el("strong", {}, evidence), el("br"), fix);
  const list = () => el("ul", { class: "notes" }, blockers.map(item));
  return blockers.length > 0 && disclosure("Why HMM is not active, and how to fix it", list);
}

/**
 * The file's name, when it was recorded, and by what command.
 * @param {ResultFile | TraceFile} file
 */
export function provenance({ path, document: { created, command } }) {
  const parts = [path.split("/").at(-1), created?.replace("T", " ").replace("Z", " UTC")];
  const line = command?.length ? [" · ", el("code", {}, command.join(" "))] : null;
  return [parts.filter(Boolean).join(" · "), line];
}
