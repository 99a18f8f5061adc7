// Links that save a result. The server has written the files.

import {addressOf, element} from "./dom.js";

const formats = {
  csv: {name: "CSV", ending: ".csv"},
  textgrid: {name: "TextGrid", ending: ".TextGrid"},
  eaf: {name: "ELAN", ending: ".eaf"},
  audacity: {name: "Audacity", ending: ".txt"},
  jsonl: {name: "JSON lines", ending: ".jsonl"},
  wav: {name: "WAV", ending: ".wav"},
};

/** Returns a row of links, one for each format in files. They hold until the signal ends. */
export function downloads(title, stem, files, signal) {
  const links = Object.entries(formats)
    .filter(([format]) => format in files)
    .map(([format, {name, ending}]) => {
      // Under a type of its own, a browser may add an ending to the name.
      const blob = new Blob([files[format]], {type: "application/octet-stream"});
      return element("a", {href: addressOf(blob, signal), download: stem + ending}, name);
    });
  return element("p", {className: "downloads"}, element("span", {}, title), ...links);
}
