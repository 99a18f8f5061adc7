// How the page writes times, amounts and the model.

/** Writes a moment as a player does: 1:05, 1:05.3 or 1:01:05. */
export function clock(seconds, decimals = 0) {
  const rounded = Number(seconds.toFixed(decimals));
  const hours = Math.floor(rounded / 3600);
  const minutes = String(Math.floor(rounded / 60) % 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return hours ? `${hours}:${minutes.padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

/** Writes a length of time: 4.5 s, 12 min 30 s or 1 h 5 min. */
export function duration(seconds) {
  if (seconds < 59.95) return `${Number(seconds.toFixed(1))} s`;
  const inTwoUnits = (count, large, small) =>
    `${Math.floor(count / 60)} ${large}` + (count % 60 ? ` ${count % 60} ${small}` : "");
  const whole = Math.round(seconds);
  return whole < 3600 ? inTwoUnits(whole, "min", "s") : inTwoUnits(Math.round(seconds / 60), "h", "min");
}

export const percent = share => `${Math.round(100 * share)} %`;

/** Writes a predicted number with three digits, or with all those before its point. */
export const number = value => String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

export function size(bytes) {
  const [unit, name] = bytes >= 2 ** 30 ? [2 ** 30, "GiB"] : [2 ** 20, "MiB"];
  return `${number(bytes / unit)} ${name}`;
}

/** Names a row's class or number. */
export function label({predicted}) {
  if (predicted === "") return "no signal";
  return typeof predicted === "number" ? number(predicted) : predicted;
}

const listed = names => new Intl.ListFormat("en-GB").format(names);

/** Says what a model is for. */
export function purpose({targets}) {
  const mostNamed = 8;
  if (targets.length > 1) return `This model predicts ${listed(targets.map(target => target.name))}.`;
  const {classes} = targets[0];
  if (!classes) return "This model predicts a number.";
  return `This model tells apart ${classes.length > mostNamed ? `${classes.length} classes` : listed(classes)}.`;
}
