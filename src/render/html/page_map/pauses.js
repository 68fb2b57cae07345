// Long stretches in which nothing happens, which a page map can draw short.

/** As parts of the whole map: the least pause that is shortened, and what it is shortened to. */
const LEAST_PAUSE = 0.04;
const SHORT_PAUSE = 0.015;
const SLOTS = 2048;

/**
 * Whether each of SLOTS equal parts of the map holds an event, a kernel, a call or a phase.
 * @param {PageMap} map
 */
function busySlots(map) {
  const busy = new Uint8Array(SLOTS);
  const mark = (/** @type {number} */ from, /** @type {number} */ to) =>
    busy.fill(
      1,
      Math.floor((from / map.columns) * SLOTS),
      Math.floor((to / map.columns) * SLOTS) + 1,
    );
  for (const lane of map.lanes)
    for (const cells of Object.values(lane.layers))
      for (let at = 0; at < cells.length; at += 3) mark(cells[at], cells[at] + 1);
  for (const [label, begin, end] of map.spans)
    if (map.labels[label].track !== "range") mark(begin / map.column_ns, end / map.column_ns);
  return busy;
}

/**
 * None unless they take up most of the map.
 * @param {PageMap} map
 * @returns {Pause[]}
 */
export function pausesOf(map) {
  const busy = busySlots(map);
  const duration = map.columns * map.column_ns;
  const found = [];
  for (let first = busy.indexOf(0), end; first >= 0; first = busy.indexOf(0, end)) {
    end = busy.indexOf(1, first) < 0 ? SLOTS : busy.indexOf(1, first);
    if (end - first >= LEAST_PAUSE * SLOTS)
      found.push({ from: (first * duration) / SLOTS, to: (end * duration) / SLOTS });
  }
  const active = found.reduce((rest, { from, to }) => rest - (to - from), duration);
  const worthwhile = active > 0 && active < 0.4 * duration;
  return worthwhile ? found.map((pause) => ({ ...pause, length: SHORT_PAUSE * active })) : [];
}

/**
 * A time's position on the axis, where each pause takes up only its length.
 * @param {Pause[]} pauses
 * @param {number} time
 */
export function positionOf(pauses, time) {
  let position = time;
  for (const { from, to, length } of pauses)
    if (time > from) position -= Math.min((time - from) / (to - from), 1) * (to - from - length);
  return position;
}

/**
 * The inverse of positionOf.
 * @param {Pause[]} pauses
 * @param {number} position
 */
export function timeOf(pauses, position) {
  let time = position;
  for (const { from, to, length } of pauses)
    if (time > from) time += Math.min((time - from) / length, 1) * (to - from - length);
  return time;
}
