import {addressOf} from "./dom.js";

/**
 * Plays a recording, or one stretch of it. It sends "time" as the sound moves on, "jump" when it moves elsewhere,
 * and "stretch" when one starts or stops.
 */
export class Player extends EventTarget {
  /** The stretch that is playing, if any. */
  stretch = null;
  #audio;
  #frame;

  /** The apology is shown in place of the audio element if the browser cannot play a file. */
  constructor(audio, apology) {
    super();
    this.#audio = audio;
    audio.onerror = () => {
      audio.hidden = true;
      apology.hidden = false;
      this.#setStretch(null);
    };
    audio.onemptied = () => { apology.hidden = true; };
    // A tab in the background draws no frames, but gets timeupdate.
    audio.onplay = audio.ontimeupdate = () => this.#advance();
    audio.onpause = () => {
      if (audio.paused) this.#setStretch(null);
    };
    audio.onseeking = () => {
      const margin = 0.01; // a browser rounds the time that it is given
      const isWithin = this.time >= this.stretch?.start - margin && this.time < this.stretch.end;
      if (!isWithin) this.#setStretch(null);
      this.dispatchEvent(new Event("jump"));
    };
  }

  get time() {
    return this.#audio.currentTime;
  }

  /** Offers a recording until the signal ends. */
  load(file, signal) {
    this.#audio.src = addressOf(file, signal);
    this.#audio.hidden = false;
    signal.addEventListener("abort", () => {
      this.pause();
      this.#audio.hidden = true;
      this.#audio.removeAttribute("src");
      this.#audio.load();
    });
  }

  play(stretch) {
    if (this.#audio.hidden) return;
    this.#audio.currentTime = stretch.start;
    this.#setStretch(stretch);
    // This fails if a pause overtakes it, which is no fault, or on a bad file, which onerror reports.
    this.#audio.play().catch(() => {});
  }

  pause() {
    this.#audio.pause();
    this.#setStretch(null);
  }

  #setStretch(stretch) {
    this.stretch = stretch;
    this.dispatchEvent(new Event("stretch"));
  }

  #advance() {
    if (this.#audio.hidden) return;
    if (!this.#audio.seeking && this.time >= this.stretch?.end) {
      const {end} = this.stretch;
      this.pause();
      this.#audio.currentTime = end;
    }
    this.dispatchEvent(new Event("time"));
    cancelAnimationFrame(this.#frame);
    if (!this.#audio.paused) this.#frame = requestAnimationFrame(() => this.#advance());
  }
}
