/** A reason not to import, written for the person who asked for it. */
export class ImportError extends Error {}
