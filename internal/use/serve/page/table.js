// A timeline as a table, whose rows play.

import {swatch} from "./classes.js";
import {element} from "./dom.js";
import {clock, label} from "./words.js";

export function table(target, stretches, player, signal) {
  const rows = new Map(stretches.map(stretch => [stretch, row(target, stretch, player)]));
  let marked;
  player.addEventListener("stretch", () => {
    marked?.classList.remove("playing");
    marked = rows.get(player.stretch);
    marked?.classList.add("playing");
  }, {signal});

  const headings = ["", "From", "To", "Predicted", target.classes ? "Score" : ""];
  const body = element("tbody", {}, ...rows.values());
  moveWithArrows(body);
  return element("div", {className: "stretches"}, element("table", {},
    element("thead", {}, element("tr", {}, ...headings.map(heading => element("th", {}, heading)))),
    body));
}

function row(target, stretch, player) {
  const [from, to] = [clock(stretch.start, 1), clock(stretch.end, 1)];
  const isHeard = stretch.predicted !== "";
  const cells = [
    [element("button", {className: "play", ariaLabel: `Play ${label(stretch)}, ${from} to ${to}`})],
    [from],
    [to],
    [swatch(target, stretch.predicted), isHeard && stretch.note ? element("small", {}, stretch.note) : null],
    [isHeard && target.classes ? stretch.scores[stretch.predicted].toFixed(3) : ""],
  ];
  const onclick = () => (player.stretch === stretch ? player.pause() : player.play(stretch));
  return element("tr", {onclick}, ...cells.map(content => element("td", {}, ...content)));
}

/** Makes the rows one stop of the tab key, as there may be hundreds. */
function moveWithArrows(body) {
  const buttons = [...body.querySelectorAll("button")];
  let current = 0;
  buttons.forEach((button, i) => {
    button.tabIndex = i === current ? 0 : -1;
    button.onfocus = () => {
      buttons[current].tabIndex = -1;
      button.tabIndex = 0;
      current = i;
    };
  });
  body.onkeydown = event => {
    const next = {ArrowUp: current - 1, ArrowDown: current + 1, Home: 0, End: buttons.length - 1}[event.key];
    if (next === undefined) return;
    event.preventDefault();
    buttons[next]?.focus();
  };
}
