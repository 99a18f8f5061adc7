// The page builds elements only through these, so a name from a model or a file is always text.

export const byId = id => document.getElementById(id);

/** Returns a new element. A child is an element, a text, or null for none. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(child => child !== null));
  return made;
}

/** Sets CSS properties, and returns the element. */
export function styled(target, properties) {
  for (const [name, value] of Object.entries(properties)) target.style.setProperty(name, value);
  return target;
}

/** Returns a share, from 0 to 1, as a CSS length. */
export const extent = share => `${100 * share}%`;

/** Returns an address for a blob, which holds until the signal ends. */
export function addressOf(blob, signal) {
  const address = URL.createObjectURL(blob);
  signal.addEventListener("abort", () => URL.revokeObjectURL(address));
  return address;
}
