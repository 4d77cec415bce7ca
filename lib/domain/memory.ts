/** One thing that agents keep about a person. */
export type MemoryView = {
  id: string;
  namespace: string[];
  key: string;
  /** A file's content, or any other value as JSON. */
  text: string;
  updatedAt: string;
};
