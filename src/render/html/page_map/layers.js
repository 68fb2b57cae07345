// The layers of a page map: what they are called, how they are coloured, and sums over them.

import { CAUSES } from "../counts.js";

/** @typedef {{key: string, colour: string, label: string}} Layer */

/**
 * @param {"h2d" | "d2h"} direction
 * @returns {Layer[]}
 */
function migrationLayers(direction) {
  return CAUSES.map(([cause, label]) => ({
    key: `${direction}_${cause}_bytes`,
    colour: cause,
    label,
  }));
}

export const TO_GPU = migrationLayers("h2d");
export const TO_CPU = migrationLayers("d2h");

/** @type {Layer[]} A map has one of these units, depending on its source. */
export const GPU_FAULTS = [
  { key: "gpu_fault_instances", colour: "gpu", label: "GPU fault instances" },
  { key: "gpu_fault_groups", colour: "gpu", label: "GPU fault groups" },
];

/** @type {Layer[]} */
export const CPU_FAULTS = [{ key: "cpu_faults", colour: "cpu", label: "CPU faults" }];

/** @type {Layer[]} What the driver does about thrashing. */
export const MITIGATIONS = [
  { key: "thrashing_events", colour: "contested", label: "thrashing events" },
  { key: "throttling_events", colour: "contested", label: "throttling events" },
  { key: "remote_maps", colour: "fault", label: "remote maps" },
];

/** @type {Layer[]} */
export const BETWEEN_GPUS = [{ key: "d2d_bytes", colour: "other", label: "between GPUs" }];

/**
 * @param {Record<string, number>} totals
 * @param {Layer[]} layers
 */
export function totalOf(totals, layers) {
  return layers.reduce((sum, { key }) => sum + (totals[key] ?? 0), 0);
}

/** @param {Lane} lane */
export function bytesMoved(lane) {
  return totalOf(lane.totals, [...TO_GPU, ...TO_CPU, ...BETWEEN_GPUS]);
}

/**
 * Visits the cells of a layer that overlap a stretch of time.
 * @param {PageMap} map
 * @param {number[] | undefined} cells
 * @param {Stretch} stretch
 * @param {(column: number, row: number, amount: number) => void} visit
 */
export function eachCell(map, cells = [], { from, to }, visit) {
  const [first, end] = [Math.floor(from / map.column_ns), Math.ceil(to / map.column_ns)];
  for (let at = 0; at < cells.length; at += 3)
    if (cells[at] >= first && cells[at] < end) visit(cells[at], cells[at + 1], cells[at + 2]);
}

/**
 * The totals of some lanes over a stretch of time, from row `first` up to row `end`.
 * @param {PageMap} map
 * @param {Lane[]} lanes
 * @param {Stretch} stretch
 */
export function totalsWithin(map, lanes, stretch, first = 0, end = Infinity) {
  /** @type {Record<string, number>} */
  const totals = {};
  for (const lane of lanes)
    for (const [key, cells] of Object.entries(lane.layers))
      eachCell(map, cells, stretch, (_, row, amount) => {
        if (row >= first && row < end) totals[key] = (totals[key] ?? 0) + amount;
      });
  return totals;
}

/**
 * Visits each stretch of time for which a row's residency holds.
 * @param {PageMap} map
 * @param {Lane} lane
 * @param {(row: number, stretch: Stretch, bytes: {all: number, gpu: number, both: number}) => void} visit
 */
export function eachResidency(map, lane, visit) {
  const values = lane.residency;
  const [size, rowBytes] = [lane.bytes ?? 0, lane.row_bytes ?? 0];
  for (let at = 0; at < values.length; at += 4) {
    const row = values[at + 1];
    const to =
      values[at + 5] === row ? values[at + 4] * map.column_ns : (lane.freed_ns ?? Infinity);
    const bytes = {
      all: Math.min(rowBytes, size - row * rowBytes),
      gpu: values[at + 2],
      both: values[at + 3],
    };
    visit(row, { from: values[at] * map.column_ns, to }, bytes);
  }
}
