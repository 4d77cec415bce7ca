import { useEffect, useEffectEvent, useState } from "react";

/** Takes files that are dropped anywhere on the page. True while some are being dragged over it. */
export function useFileDrop(onFiles: (files: File[]) => unknown): boolean {
  const [dragging, setDragging] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
    if (event.type === "drop") onFiles([...event.dataTransfer.files]);
  });
  useEffect(() => {
    const controller = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      window.addEventListener(type, (event) => onDrag(event), { signal: controller.signal });
    return () => controller.abort();
  }, []);
  return dragging;
}
