import { useRef, useState } from "react";
import { toBase64 } from "@/components/files/to-base64";
import { type AttachmentInput, type AttachmentView, pastAttachmentLimit } from "@/lib/domain/attachment";

type Attached = AttachmentView & AttachmentInput;

export type Attachments = {
  files: Attached[];
  reading: boolean;
  problem: { message: string } | null;
  add(files: File[]): Promise<void>;
  remove(name: string): void;
  clear(): void;
};

/** Pasted images all have one name, so a name that is taken gets a number. */
function freeName(name: string, taken: AttachmentView[]): string {
  let free = name;
  for (let n = 2; taken.some((file) => file.name === free); n++) free = name.replace(/(\.\w+)?$/, ` ${n}$1`);
  return free;
}

/** The files that will go with the next message. Each is read at once, so that it is sent as it was when picked. */
export function useAttachments(): Attachments {
  const [files, setFiles] = useState<Attached[]>([]);
  const [reading, setReading] = useState(0);
  const [problem, setProblem] = useState<Attachments["problem"]>(null);
  const latest = useRef(files);
  function update(next: Attached[]): void {
    latest.current = next;
    setFiles(next);
  }

  async function addOne(file: File): Promise<string | undefined> {
    const pastLimit = (): string | undefined =>
      pastAttachmentLimit([...latest.current, { name: file.name, bytes: file.size }]);
    if (pastLimit()) return pastLimit();
    const data = await toBase64(file).catch(() => null);
    if (data === null) return "It could not be read. Attach a folder's files one by one";
    // Another drop may have been read in the meantime.
    if (pastLimit()) return pastLimit();
    update([...latest.current, { name: freeName(file.name, latest.current), bytes: file.size, data }]);
  }

  return {
    files,
    reading: reading > 0,
    problem,
    async add(picked) {
      setProblem(null);
      setReading((count) => count + 1);
      for (const file of picked) {
        const why = await addOne(file);
        if (why) setProblem({ message: `${file.name} was not attached. ${why}.` });
      }
      setReading((count) => count - 1);
    },
    remove(name) {
      setProblem(null);
      update(latest.current.filter((file) => file.name !== name));
    },
    clear() {
      setProblem(null);
      update([]);
    },
  };
}
