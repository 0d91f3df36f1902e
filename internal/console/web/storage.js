// Small values that outlive a reload. A browser may refuse to keep them, and the console then does without.

/** @param {() => Storage} open */
const shelf = (open) => ({
  /** @template T @param {string} name @param {T} fallback @returns {T} */
  read(name, fallback) {
    try {
      return JSON.parse(open().getItem(`console:${name}`) ?? "null") ?? fallback;
    } catch {
      return fallback;
    }
  },
  /** @param {string} name @param {unknown} value undefined removes it */
  write(name, value) {
    try {
      if (value === undefined) open().removeItem(`console:${name}`);
      else open().setItem(`console:${name}`, JSON.stringify(value));
    } catch {
      // Storage is full or forbidden.
    }
  },
  clear() {
    try {
      for (const name of Object.keys(open())) if (name.startsWith("console:")) open().removeItem(name);
    } catch {
      // Storage is forbidden.
    }
  },
});

export const preferences = shelf(() => localStorage);
/** What an operator has written and not sent. It ends with the tab. */
export const scratch = shelf(() => sessionStorage);
