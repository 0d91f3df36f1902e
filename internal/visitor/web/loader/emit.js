// Tells the site's scripts what happens.

/** @type {(name: string, detail?: number) => void} */
export const emit = (name, detail) => dispatchEvent(new CustomEvent(`chatgateway:${name}`, { detail }));
