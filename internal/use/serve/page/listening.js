// Recording from the microphone, with answers as the user speaks.

import {predict} from "./service.js";
import {Take} from "./take.js";

const secondsBetweenAnswers = 1;

/**
 * Records until the signal ends, the microphone goes away or the server would take no more. It then closes the
 * microphone, and returns {take, isFull}.
 */
export async function listen(microphone, model, result, signal) {
  const take = new Take(microphone.rate, model);
  const ended = Promise.withResolvers();
  const requests = new AbortController();
  let askedAt = 0;
  let isAsking = false;

  // A slow server is asked less often, so that its answers keep up.
  async function ask() {
    const latest = {seconds: Math.min(model.window, take.seconds), end: take.seconds};
    askedAt = latest.end;
    isAsking = true;
    // A failure must not end the recording. If it lasts, the analysis of the whole reports it.
    const row = await predict(take.wav(latest.seconds), requests.signal).catch(() => null);
    isAsking = false;
    if (row && !requests.signal.aborted) result.showLive(row, latest);
  }

  function end(isFull) {
    microphone.close();
    requests.abort();
    ended.resolve({take, isFull});
  }

  microphone.onBlock = block => {
    if (!take.hasRoomFor(block)) return end(true);
    take.add(block);
    result.showSound(take.sound, {isLive: true});
    if (!isAsking && take.seconds >= askedAt + secondsBetweenAnswers) ask();
  };
  microphone.onEnd = () => end(false);
  signal.addEventListener("abort", () => end(false));
  return ended.promise;
}
