// The lanes beneath a waveform: one for each class that occurs, or one of columns for a number.

import {byClass, colourOf, swatch} from "./classes.js";
import {element, extent, styled} from "./dom.js";
import {clock, duration, label, number} from "./words.js";

/** Returns the lanes of a span of seconds. A click on a stretch calls play. */
export function lanes({target, stretches, span}, play) {
  const block = stretch => {
    const title = `${label(stretch)}, ${clock(stretch.start, 1)} to ${clock(stretch.end, 1)}`;
    return styled(element("div", {className: "stretch", title, onclick: () => play(stretch)}), {
      "--colour": colourOf(target, stretch.predicted),
      left: extent(stretch.start / span),
      width: `calc(${extent((stretch.end - stretch.start) / span)} - 1px)`,
    });
  };
  if (!target.classes) return numberLanes(stretches.filter(stretch => stretch.predicted !== ""), block);
  return byClass(target, stretches)
    .filter(group => group.seconds > 0)
    .map(group => lane(swatch(target, group.predicted), duration(group.seconds), "track", group.stretches.map(block)));
}

function numberLanes(windows, block) {
  if (windows.length === 0) return [];
  const values = windows.map(window => window.predicted).toSorted((a, b) => a - b);
  const [lowest, highest] = [values[0], values.at(-1)];
  const shortest = 0.1; // so that the lowest can be seen, and clicked
  const heightOf = value => shortest + (1 - shortest) * (highest > lowest ? (value - lowest) / (highest - lowest) : 0.5);
  const columns = windows.map(window => styled(block(window), {height: extent(heightOf(window.predicted))}));
  const range = highest > lowest ? `from ${number(lowest)} to ${number(highest)}` : number(lowest);
  return [lane("Predicted", range, "track numbers", columns)];
}

function lane(name, total, className, blocks) {
  return element("div", {className: "lane"},
    element("p", {className: "legend"}, name, element("span", {className: "total"}, total)),
    element("div", {className}, ...blocks));
}
