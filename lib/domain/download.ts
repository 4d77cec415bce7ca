type Part = string | Uint8Array;

/** A file for a person to save, which may be made as it is sent. */
export type Download = { name: string; type: string; parts: AsyncIterable<Part> | Iterable<Part> };
