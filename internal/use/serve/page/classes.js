// The colours of a target's classes, and the time that each takes.

import {element, styled} from "./dom.js";
import {label} from "./words.js";

const colours = 8; // as many as page.css defines

/** Reports whether a class is only the absence of what a detector looks for. */
export const isBackground = (target, name) => (target.positive ? name !== target.positive : name === "other");

export function colourOf(target, predicted) {
  if (predicted === "") return "var(--no-class)";
  if (!target.classes) return "var(--class-0)";
  if (isBackground(target, predicted)) return "var(--background-class)";
  const index = target.classes.filter(name => !isBackground(target, name)).indexOf(predicted);
  return `var(--class-${index % colours})`;
}

/** Returns a prediction's name behind a spot of its colour. */
export function swatch(target, predicted) {
  return styled(element("span", {className: "swatch"}, label({predicted})), {"--colour": colourOf(target, predicted)});
}

export const secondsOf = stretches => stretches.reduce((sum, {start, end}) => sum + end - start, 0);

/** Returns {predicted, stretches, seconds} for each class, and then for the time without a signal if there is any. */
export function byClass(target, stretches) {
  const groups = Map.groupBy(stretches, stretch => stretch.predicted);
  return [...target.classes, ...(groups.has("") ? [""] : [])].map(predicted => {
    const own = groups.get(predicted) ?? [];
    return {predicted, stretches: own, seconds: secondsOf(own)};
  });
}
