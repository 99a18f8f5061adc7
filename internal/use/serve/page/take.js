import {fullPeak} from "./waveform.js";

const headerBytes = 44;
const bytesPerSample = 2;

/** What has been spoken so far, in mono blocks of one length. */
export class Take {
  #rate;
  #mostSamples;
  #blocks = [];
  #peaks = [];
  #samples = 0;

  /** It keeps within what the server takes. */
  constructor(rate, {maxSeconds, maxBytes}) {
    this.#rate = rate;
    this.#mostSamples = Math.min(maxSeconds * rate, (maxBytes - headerBytes) / bytesPerSample);
  }

  get seconds() {
    return this.#samples / this.#rate;
  }

  /** Its outline, as the server gives that of a file. */
  get sound() {
    return {seconds: this.seconds, peaks: this.#peaks};
  }

  hasRoomFor(block) {
    return this.#samples + block.length <= this.#mostSamples;
  }

  add(block) {
    this.#blocks.push(block);
    this.#peaks.push(fullPeak * block.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0) / 32768);
    this.#samples += block.length;
  }

  /** Returns the last seconds as a WAV file. */
  wav(seconds = this.seconds) {
    const blocks = this.#blocks.slice(-Math.round(this.#blocks.length * seconds / this.seconds));
    const size = blocks.reduce((sum, block) => sum + block.byteLength, 0);
    const [pcm, channels] = [1, 1];
    return new Blob([
      "RIFF", Uint32Array.of(headerBytes - 8 + size), "WAVE",
      "fmt ", Uint32Array.of(16), Uint16Array.of(pcm, channels),
      Uint32Array.of(this.#rate, this.#rate * bytesPerSample), Uint16Array.of(bytesPerSample, 8 * bytesPerSample),
      "data", Uint32Array.of(size), ...blocks,
    ], {type: "audio/wav"});
  }
}
