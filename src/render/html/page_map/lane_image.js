// One allocation as an image: time across, address upwards. Nothing is too small to be drawn.

import {
  BETWEEN_GPUS,
  CPU_FAULTS,
  GPU_FAULTS,
  MITIGATIONS,
  TO_CPU,
  TO_GPU,
  eachCell,
  eachResidency,
} from "./layers.js";
import { xOf } from "./layout.js";

/** @import {Layer} from "./layers.js" */
/** @typedef {{scene: Scene, lane: Lane, width: number, rows: number, pixels: Uint8ClampedArray}} Raster */

/** In pixels, the least that a mark takes up each way. */
const LEAST_MARK = 2;

/**
 * @param {Scene} scene
 * @param {string} name Of a CSS variable that holds "#rrggbb".
 */
function channels(scene, name) {
  const value = parseInt(scene.colour(name).slice(1), 16);
  return [value >> 16, (value >> 8) & 255, value & 255, 255];
}

/**
 * Where the pixels of a lane's row begin.
 * @param {Raster} raster
 * @param {number} row
 */
function rowStart({ lane, rows, width }, row) {
  return (rows - 1 - Math.floor((row * rows) / lane.rows)) * width;
}

/**
 * Mixes the colours of the two sides by the share of the bytes that each holds.
 * @param {Raster} raster
 */
function paintResidency(raster) {
  const { scene, lane, width, rows, pixels } = raster;
  const [all, gpu, both] = [0, 1, 2].map(() => new Float64Array(width * rows));
  eachResidency(scene.map, lane, (row, { from, to }, bytes) => {
    const start = rowStart(raster, row);
    const end = start + Math.min(Math.round(xOf(scene, to)), width);
    for (let at = start + Math.max(Math.round(xOf(scene, from)), 0); at < end; at++) {
      all[at] += bytes.all;
      gpu[at] += bytes.gpu - bytes.both;
      both[at] += bytes.both;
    }
  });
  const [onCpu, onGpu, onBoth] = ["on-cpu", "on-gpu", "on-both"].map((name) =>
    channels(scene, name),
  );
  const opacity = scene.mode === "residency" ? 255 : 80;
  for (let at = 0; at < all.length; at++) {
    if (all[at] === 0) continue;
    const cpu = all[at] - gpu[at] - both[at];
    for (let channel = 0; channel < 3; channel++)
      pixels[4 * at + channel] =
        (onCpu[channel] * cpu + onGpu[channel] * gpu[at] + onBoth[channel] * both[at]) / all[at];
    pixels[4 * at + 3] = opacity;
  }
}

/**
 * How much of these layers falls on each pixel.
 * @param {Raster} raster
 * @param {Layer[]} layers
 */
function amountsOf(raster, layers) {
  const { scene, lane, width, rows } = raster;
  const amounts = new Float32Array(width * rows);
  for (const { key } of layers)
    eachCell(scene.map, lane.layers[key], scene, (column, row, amount) => {
      const x = Math.min(Math.floor(xOf(scene, column * scene.map.column_ns)), width - LEAST_MARK);
      const end = Math.max(
        Math.floor(xOf(scene, (column + 1) * scene.map.column_ns)),
        x + LEAST_MARK,
      );
      const start = rowStart(raster, row);
      for (let at = Math.max(x, 0); at < Math.min(end, width); at++) amounts[start + at] += amount;
    });
  return amounts;
}

/**
 * Marks what goes towards each side in that side's colour, and where both meet in a third.
 * @param {Raster} raster
 * @param {Layer[]} gpuLayers
 * @param {Layer[]} cpuLayers
 */
function paintSides(raster, gpuLayers, cpuLayers) {
  const [gpu, cpu] = [amountsOf(raster, gpuLayers), amountsOf(raster, cpuLayers)];
  const colours = ["gpu", "cpu", "contested"].map((name) => channels(raster.scene, name));
  for (let at = 0; at < gpu.length; at++)
    if (gpu[at] > 0 || cpu[at] > 0)
      raster.pixels.set(colours[cpu[at] === 0 ? 0 : gpu[at] === 0 ? 1 : 2], 4 * at);
}

/**
 * Marks each pixel in the colour of the layer that has most there.
 * @param {Raster} raster
 * @param {Layer[]} layers
 */
function paintLargest(raster, layers) {
  const largest = new Float32Array(raster.width * raster.rows);
  for (const layer of layers.filter(({ key }) => key in raster.lane.layers)) {
    const [amounts, colour] = [amountsOf(raster, [layer]), channels(raster.scene, layer.colour)];
    for (let at = 0; at < amounts.length; at++) {
      if (amounts[at] <= largest[at]) continue;
      largest[at] = amounts[at];
      raster.pixels.set(colour, 4 * at);
    }
  }
}

/**
 * @param {Scene} scene
 * @param {Lane} lane
 * @param {number} height That it will be stretched to.
 */
export function laneImage(scene, lane, height) {
  const image = new ImageData(scene.width, Math.min(lane.rows, Math.floor(height / LEAST_MARK)));
  const raster = { scene, lane, width: image.width, rows: image.height, pixels: image.data };
  paintResidency(raster);
  if (scene.mode === "causes") {
    paintLargest(raster, [...TO_GPU, ...TO_CPU, ...BETWEEN_GPUS]);
  } else if (scene.mode === "faults" || scene.map.migrations === "unobserved") {
    paintSides(raster, GPU_FAULTS, CPU_FAULTS);
    paintLargest(raster, MITIGATIONS);
  } else {
    paintSides(raster, TO_GPU, TO_CPU);
  }
  const canvas = Object.assign(document.createElement("canvas"), {
    width: image.width,
    height: image.height,
  });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
