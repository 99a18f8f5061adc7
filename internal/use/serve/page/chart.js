import {extent, styled} from "./dom.js";
import {lanes} from "./lanes.js";
import {drawAxis, drawWaveform} from "./waveform.js";

const mostZoom = 64;
// The view holds at least so many seconds.
const shortestView = 6;

/** A timeline over its waveform, which can be zoomed, scrolled and clicked. */
export class Chart {
  #card;
  #view;
  #player;
  #zoom = 1;
  /** What is drawn: {target, sound, stretches, span}. */
  #content;
  /** Where the playhead last was, as a share of the span. */
  #playhead = 0;

  constructor(card, player, signal) {
    this.#card = card;
    this.#view = this.#part("chart");
    this.#player = player;
    this.#part("zoom-in").onclick = () => this.#zoomTo(this.#zoom * 2);
    this.#part("zoom-out").onclick = () => this.#zoomTo(this.#zoom / 2);
    this.#part("waveform").onclick = ({clientX}) => {
      const {left, width} = this.#part("sheet").getBoundingClientRect();
      player.play({start: this.#content.span * (clientX - left) / width, end: Infinity});
    };
    player.addEventListener("time", () => this.#movePlayhead(), {signal});
    player.addEventListener("jump", () => this.#reveal(this.#player.time / this.#content.span), {signal});
    addEventListener("resize", () => this.#draw(), {signal});
  }

  show(content) {
    this.#content = content;
    this.#draw();
  }

  #part(name) {
    return this.#card.querySelector(`.${name}`);
  }

  #allows(zoom) {
    return zoom >= 1 && zoom <= mostZoom && (zoom === 1 || this.#content.span / zoom >= shortestView);
  }

  #draw() {
    // The lanes come first, since they may give the page a scroll bar and so change the width.
    this.#part("lanes").replaceChildren(...lanes(this.#content, stretch => this.#player.play(stretch)));
    styled(this.#part("sheet"), {width: extent(this.#zoom), "--view": `${this.#view.clientWidth}px`});
    drawWaveform(this.#part("waveform"), this.#content);
    drawAxis(this.#part("axis"), this.#content.span);
    this.#part("zoom").hidden = !this.#allows(2);
    // A button that is really disabled would drop the keyboard's focus.
    this.#part("zoom-in").ariaDisabled = !this.#allows(this.#zoom * 2);
    this.#part("zoom-out").ariaDisabled = !this.#allows(this.#zoom / 2);
  }

  /** Keeps the middle of the view where it is. */
  #zoomTo(zoom) {
    if (!this.#allows(zoom)) return;
    const view = this.#view;
    const middle = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
    this.#zoom = zoom;
    this.#draw();
    view.scrollLeft = middle * view.scrollWidth - view.clientWidth / 2;
  }

  /** The view follows a playhead that leaves it, but not one that the user has scrolled away from. */
  #movePlayhead() {
    const before = this.#playhead;
    this.#playhead = this.#player.time / this.#content.span;
    styled(this.#part("playhead"), {left: extent(this.#playhead)}).hidden = false;
    if (this.#isInView(before)) this.#reveal(this.#playhead);
  }

  #isInView(share) {
    const offset = share * this.#view.scrollWidth - this.#view.scrollLeft;
    return offset >= 0 && offset <= this.#view.clientWidth;
  }

  #reveal(share) {
    if (!this.#isInView(share)) this.#view.scrollLeft = share * this.#view.scrollWidth - this.#view.clientWidth / 10;
  }
}
