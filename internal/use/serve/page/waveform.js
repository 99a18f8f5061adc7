// A recording's waveform, and the axis of time beneath it.

import {colourOf} from "./classes.js";
import {element, extent, styled} from "./dom.js";
import {clock} from "./words.js";

/** The height of a peak at full level, as the server gives it. */
export const fullPeak = 10_000;

const pixelsPerBar = 3;
const margin = 6;
// Quiet recordings are drawn larger, but silence must not look loud.
const quietestScale = fullPeak / 100;

/** Returns the mean peak in each of some equal parts. Their highest would make a long recording a solid band. */
function levelsOf(peaks, count) {
  return Array.from({length: count}, (_, i) => {
    const [from, to] = [i, i + 1].map(edge => Math.floor(edge * peaks.length / count));
    const part = peaks.slice(from, Math.max(to, from + 1));
    return part.reduce((sum, peak) => sum + peak, 0) / part.length;
  });
}

/** Draws bars over a span of seconds, each in the colour of the stretch that it lies in. */
export function drawWaveform(svg, {target, sound, stretches, span}) {
  const {width, height} = svg.getBoundingClientRect();
  const levels = levelsOf(sound.peaks, Math.floor(width * sound.seconds / span / pixelsPerBar));
  const scale = levels.reduce((a, b) => Math.max(a, b), quietestScale);
  const strokes = new Map();
  let next = 0;
  levels.forEach((level, bar) => {
    while (stretches[next]?.end <= (bar + 0.5) * sound.seconds / levels.length) next++;
    const colour = colourOf(target, stretches[next]?.predicted ?? "");
    // The root keeps chewing visible beside speech.
    const length = Math.sqrt(level / scale) * (height - 2 * margin);
    const stroke = `M${bar * pixelsPerBar + 1} ${((height - length) / 2).toFixed(1)}v${length.toFixed(1)}`;
    strokes.set(colour, (strokes.get(colour) ?? "") + stroke);
  });
  svg.replaceChildren(...Array.from(strokes, ([colour, outline]) => {
    const path = document.createElementNS(svg.namespaceURI, "path");
    path.setAttribute("d", outline);
    return styled(path, {"--colour": colour});
  }));
}

const tickSeconds = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const pixelsPerTick = 56;

export function drawAxis(axis, span) {
  const shortest = span * pixelsPerTick / axis.clientWidth;
  const step = tickSeconds.find(seconds => seconds >= shortest) ?? 3600 * Math.ceil(shortest / 3600);
  // The last label needs room before the edge.
  const count = Math.floor((span - 0.8 * shortest) / step) + 1;
  axis.replaceChildren(...Array.from({length: count}, (_, i) =>
    styled(element("span", {}, clock(i * step, step < 1 ? 1 : 0)), {left: extent(i * step / span)})));
}
