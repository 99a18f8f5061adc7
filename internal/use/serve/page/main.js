// The page shows one recording at a time. Whatever belongs to it takes its signal, which the next one ends.

import {byId} from "./dom.js";
import {listen} from "./listening.js";
import {openMicrophone} from "./microphone.js";
import {Player} from "./player.js";
import {Result} from "./result.js";
import {analyse, describe} from "./service.js";
import {duration, purpose} from "./words.js";

const player = new Player(byId("audio"), byId("unplayable"));
let current = new AbortController();
/** From a press of Speak until the microphone is closed, what a further press does. */
let onFurtherPress = null;

function tell({status = "", problem = "", isBusy = false}) {
  byId("status").textContent = status;
  byId("problem").textContent = problem;
  byId("progress").hidden = !isBusy;
  byId("progress").removeAttribute("value");
}

function beginRecording(model, name) {
  current.abort();
  current = new AbortController();
  return {signal: current.signal, result: new Result(model, name, player, current.signal)};
}

async function showFile(model, file, {isSpoken = false, preface = ""} = {}) {
  const {signal, result} = beginRecording(model, file.name);
  tell({status: `${preface}Analysing…`, isBusy: true});
  if (isSpoken) result.offerRecording(file);
  let isAudio = false;
  try {
    for await (const step of analyse(model, file, signal)) {
      if (step.sound) {
        isAudio = true;
        result.showSound(step.sound);
        player.load(file, signal);
      }
      if (step.whole) result.showWhole(step.whole);
      if (step.percent) byId("progress").value = step.percent;
      if (step.timeline) result.showTimeline(step.timeline);
    }
    if (!signal.aborted) tell({status: `${preface}Click a stretch or a row to hear it.`});
  } catch (error) {
    if (signal.aborted) return;
    tell({problem: `There is no result for ${file.name}: ${error.message}.`});
    byId("result").hidden = !isAudio && !isSpoken;
  }
}

async function speak(model) {
  const before = current;
  let microphone;
  try {
    microphone = await openMicrophone();
  } catch (error) {
    byId("problem").textContent = `The microphone cannot be used: ${error.message}.`;
    return;
  }
  if (current !== before) return microphone.close(); // a file came while the browser was asking

  const name = `speech-${new Date().toTimeString().slice(0, 8).replaceAll(":", "")}.wav`;
  const {signal, result} = beginRecording(model, name);
  const stop = new AbortController();
  onFurtherPress = () => stop.abort();
  showSpeaking(true);
  tell({status: "Recording. The answers follow as you speak."});
  const {take, isFull} = await listen(microphone, model, result, AbortSignal.any([signal, stop.signal]));
  showSpeaking(false);
  if (signal.aborted) return;
  const preface = isFull ? `The recording stopped at ${duration(take.seconds)}, the most that the server takes. ` : "";
  // This is not awaited, so that Speak works again at once.
  showFile(model, new File([take.wav()], name, {type: "audio/wav"}), {isSpoken: true, preface});
}

function showSpeaking(isLive) {
  byId("speak").textContent = isLive ? "Stop" : "Speak";
  byId("speak").classList.toggle("live", isLive);
}

function offerSpeaking(model) {
  byId("speak").disabled = false;
  byId("speak").onclick = async ({detail: clicks}) => {
    if (clicks > 1) return; // a double click is one press
    if (onFurtherPress) return onFurtherPress();
    onFurtherPress = () => {};
    await speak(model);
    onFurtherPress = null;
  };
}

function offerFiles(model) {
  const input = byId("file");
  byId("choose").disabled = false;
  byId("choose").onclick = () => input.click();
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // or choosing the same file again would be no change
    if (file) showFile(model, file);
  };

  const showDragging = isOver => document.body.classList.toggle("dragging", isOver);
  document.ondragleave = () => showDragging(false);
  document.ondragover = event => {
    event.preventDefault();
    showDragging(true);
  };
  document.ondrop = event => {
    event.preventDefault();
    showDragging(false);
    const {files} = event.dataTransfer;
    const preface = files.length > 1 ? `This is the first of the ${files.length} files. ` : "";
    if (files.length > 0) showFile(model, files[0], {preface});
  };
}

try {
  const model = await describe();
  byId("about").textContent = purpose(model);
  offerFiles(model);
  offerSpeaking(model);
} catch (error) {
  tell({problem: `The page cannot start: ${error.message}.`});
}
