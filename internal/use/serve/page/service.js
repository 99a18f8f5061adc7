// The page's requests. Their errors are written for the user.

import {size} from "./words.js";

/** Waits for something that fails only if the connection does. */
async function connected(promise) {
  try {
    return await promise;
  } catch (cause) {
    throw new Error("the server does not answer (check that soundbite serve is running, and try again)", {cause});
  }
}

async function request(path, options) {
  const response = await connected(fetch(path, options));
  if (response.ok) return response;
  // What a proxy refuses is not JSON.
  const refusal = await response.json().catch(() => ({error: `the server answers with status ${response.status}`}));
  throw new Error(refusal.error);
}

/** Returns {targets, window, maxBytes, maxSeconds}. */
export const describe = async () => (await request("page/model")).json();

/** Returns the prediction for a short clip. */
export const predict = async (clip, signal) => (await request("predict", {method: "POST", body: clip, signal})).json();

/** Yields the steps of a recording's analysis as they come. See step, in analysis.go. */
export async function* analyse(model, file, signal) {
  await checkFile(model, file);
  const path = `page/analysis?${new URLSearchParams({name: file.name})}`;
  const response = await request(path, {method: "POST", body: file, signal});
  for await (const line of lines(response.body)) {
    signal.throwIfAborted();
    const step = JSON.parse(line);
    if (step.error) throw new Error(step.error);
    yield step;
  }
}

/** Finds the faults that a browser would report as a broken connection. */
async function checkFile(model, file) {
  if (file.size > model.maxBytes) {
    throw new Error(`the file has ${size(file.size)}, and the server takes ${size(model.maxBytes)} ` +
      "(compress it, or give the server a larger --max-bytes)");
  }
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch (cause) {
    throw new Error("it is a folder, or cannot be opened (choose a recording)", {cause});
  }
}

async function* lines(stream) {
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (true) {
    const {value, done} = await connected(reader.read());
    if (done) return;
    const parts = (unfinished + value).split("\n");
    unfinished = parts.pop();
    yield* parts;
  }
}
