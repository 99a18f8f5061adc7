// The browser's own cleaning would take quiet sounds, such as chewing, for noise.
const uncleaned = {echoCancellation: false, noiseSuppression: false, autoGainControl: false};

const causes = {
  NotAllowedError: "it is blocked (allow it in the site's settings, beside the address, and press Speak again)",
  NotFoundError: "the browser finds none (connect one, and press Speak again)",
  NotReadableError: "another program may be using it (close that, and press Speak again)",
};

/**
 * Returns {rate, close}, on which the caller sets onBlock, to get each block of 16-bit samples, and onEnd, to learn
 * that the microphone has gone away. An error says why there is none.
 */
export async function openMicrophone() {
  if (!isSecureContext) throw new Error("a browser lends it only to localhost and HTTPS (open the page there)");
  // Made before the question to the user, this counts as started by their click.
  const context = new AudioContext();
  let stream;
  const microphone = {
    rate: context.sampleRate,
    onBlock() {},
    onEnd() {},
    close() {
      microphone.onBlock = () => {};
      stream?.getTracks().forEach(track => track.stop());
      if (context.state !== "closed") context.close();
    },
  };
  try {
    await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    stream = await navigator.mediaDevices.getUserMedia({audio: uncleaned});
    const capture = new AudioWorkletNode(context, "capture", {channelCount: 1, channelCountMode: "explicit"});
    capture.port.onmessage = ({data}) => microphone.onBlock(data);
    stream.getAudioTracks()[0].onended = () => microphone.onEnd();
    // Its output is silent, but some browsers run only what leads to the speakers.
    context.createMediaStreamSource(stream).connect(capture).connect(context.destination);
  } catch (cause) {
    microphone.close();
    throw new Error(causes[cause.name] ?? cause.message, {cause});
  }
  return microphone;
}
