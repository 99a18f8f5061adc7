import {answer, summary} from "./answer.js";
import {Chart} from "./chart.js";
import {byId, element} from "./dom.js";
import {downloads} from "./downloads.js";
import {table} from "./table.js";
import {duration} from "./words.js";

// A recording that is still being spoken grows into an axis of so many seconds.
const shortestLiveSpan = 10;

/** Returns one target's part of a prediction. */
const partOf = (row, target) => row.targets?.[target.name] ?? row;

/** What the page shows of one recording. It takes the place of the one before, and lasts until the signal ends. */
export class Result {
  #model;
  #stem;
  #player;
  #signal;
  #sound;
  /** The seconds that the axis covers. */
  #span;
  #hasAnswer = false;
  #timelines = 0;
  /** For each target, {target, card, chart, stretches}. They are made once there is a sound to draw. */
  #views;

  constructor(model, name, player, signal) {
    this.#model = model;
    this.#stem = name.replace(/(?<=.)\.[^.]*$/, "");
    this.#player = player;
    this.#signal = signal;
    byId("name").textContent = name;
    for (const id of ["length", "downloads", "targets"]) byId(id).replaceChildren();
    byId("result").hidden = false;
  }

  /** Offers what was spoken, which exists nowhere else. */
  offerRecording(wav) {
    byId("downloads").append(downloads("Save the recording", this.#stem, {wav}, this.#signal));
  }

  showSound(sound, {isLive = false} = {}) {
    this.#sound = sound;
    this.#span = isLive ? Math.max(sound.seconds, shortestLiveSpan) : sound.seconds;
    this.#views ??= this.#model.targets.map(target => this.#addView(target));
    byId("length").textContent = duration(sound.seconds);
    for (const view of this.#views) this.#draw(view);
  }

  showWhole({rows: [row], files}) {
    this.#hasAnswer = true;
    for (const view of this.#views) fillCard(view, "The whole recording", answer(view.target, partOf(row, view.target)));
    byId("downloads").append(downloads("Save the answer", `${this.#stem}-answer`, files, this.#signal));
  }

  /** Shows the next target's timeline. */
  showTimeline({rows, files}) {
    const view = this.#views[this.#timelines++];
    const {target, card} = view;
    view.stretches = rows;
    if (!this.#hasAnswer) fillCard(view, "In all", summary(target, rows));
    const stem = target.name ? `${this.#stem}-${target.name}` : this.#stem;
    card.querySelector(".details").append(
      downloads("Save the timeline", stem, files, this.#signal),
      table(target, rows, this.#player, this.#signal));
    this.#draw(view);
  }

  /** Shows the answer for the latest seconds of speech, and extends the timeline to their end. */
  showLive(row, {seconds, end}) {
    for (const view of this.#views) {
      const own = partOf(row, view.target);
      fillCard(view, `The last ${duration(seconds)}`, answer(view.target, own));
      const last = view.stretches.at(-1);
      if (last?.predicted === own.predicted) last.end = end;
      else view.stretches.push({...own, start: last?.end ?? 0, end});
      this.#draw(view);
    }
  }

  #addView(target) {
    const card = byId("target").content.firstElementChild.cloneNode(true);
    byId("targets").append(card);
    const view = {target, card, stretches: [], chart: new Chart(card, this.#player, this.#signal)};
    fillCard(view, "No answer yet", []);
    return view;
  }

  #draw({target, chart, stretches}) {
    chart.show({target, stretches, sound: this.#sound, span: this.#span});
  }
}

function fillCard({target, card}, title, parts) {
  const heading = element("h3", {}, target.name ? `${target.name} · ${title}` : title);
  card.querySelector(".answer").replaceChildren(heading, ...parts);
}
