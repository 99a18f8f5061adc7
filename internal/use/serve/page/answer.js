// The content of the card beside a timeline: an answer for a clip, or the summary of a long recording.

import {byClass, colourOf, isBackground, secondsOf} from "./classes.js";
import {element, extent, styled} from "./dom.js";
import {duration, label, number, percent} from "./words.js";

const headline = text => element("p", {className: "headline"}, text);
const remark = text => element("p", {className: "remark"}, text);

function bar(target, {predicted, share, amount, threshold}) {
  const mark = () => styled(element("span", {className: "threshold"}), {"--at": extent(threshold)});
  const filling = {"--colour": colourOf(target, predicted), "--share": extent(share)};
  return element("li", {},
    element("span", {className: "class"}, label({predicted})),
    element("span", {className: "amount"}, amount),
    styled(element("span", {className: "bar"}, threshold === undefined ? null : mark()), filling));
}

const bars = (target, items) => element("ul", {className: "bars"}, ...items.map(item => bar(target, item)));

/** Shows a prediction, with the score of every class. */
export function answer(target, row) {
  const parts = [headline(label(row))];
  if (row.predicted === "") return [...parts, remark("There is only silence, hiss or hum.")];
  if (target.classes) parts.push(scores(target, row));
  if (target.positive) {
    parts.push(remark(`The answer is ${target.positive} from a score of ${number(target.threshold)}.`));
  }
  if (row.note) parts.push(element("p", {className: "note"}, `Note: ${row.note}.`));
  return parts;
}

function scores(target, row) {
  // A model with raw scores has no probabilities. Its bars then only rank the classes.
  const values = Object.values(row.scores);
  const [lowest, highest] = [Math.min(0, ...values), Math.max(1, ...values)];
  const shareOf = score => (score - lowest) / (highest - lowest);
  const ranked = target.classes.toSorted((a, b) => row.scores[b] - row.scores[a]);
  return bars(target, ranked.map(predicted => ({
    predicted,
    share: shareOf(row.scores[predicted]),
    amount: row.scores[predicted].toFixed(3),
    threshold: predicted === target.positive ? shareOf(target.threshold) : undefined,
  })));
}

/** Sums a timeline up: the time in each class, or the mean of a number. */
export function summary(target, stretches) {
  const heard = stretches.filter(stretch => stretch.predicted !== "");
  if (heard.length === 0) return answer(target, stretches[0]);
  const parts = target.classes ? timeByClass(target, stretches) : mean(heard);
  for (const [note, noted] of Map.groupBy(heard.filter(stretch => stretch.note), stretch => stretch.note)) {
    parts.push(element("p", {className: "note"}, `Note on ${duration(secondsOf(noted))}: ${note}.`));
  }
  return parts;
}

function timeByClass(target, stretches) {
  const total = secondsOf(stretches);
  const ranked = byClass(target, stretches).toSorted((a, b) => b.seconds - a.seconds);
  const main = ranked.find(({predicted}) => predicted !== "" && !isBackground(target, predicted));
  return [
    headline(duration(main.seconds)),
    remark(`of ${main.predicted}, in ${duration(total)}`),
    bars(target, ranked.map(({predicted, seconds}) => ({
      predicted,
      share: seconds / total,
      amount: `${duration(seconds)} · ${percent(seconds / total)}`,
    }))),
  ];
}

function mean(windows) {
  const sum = windows.reduce((sum, {start, end, predicted}) => sum + predicted * (end - start), 0);
  return [headline(number(sum / secondsOf(windows))), remark("the mean over time")];
}
