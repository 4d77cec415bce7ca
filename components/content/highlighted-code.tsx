import { common, createLowlight } from "lowlight";
import { type ReactNode, useDeferredValue, useMemo } from "react";

const lowlight = createLowlight(common);

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

function toElement(node: Node, index: number): ReactNode {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  return (
    <span key={index} className={(node.properties.className as string[]).join(" ")}>
      {node.children.map(toElement)}
    </span>
  );
}

export default function HighlightedCode({ code, language }: { code: string; language: string }): ReactNode {
  // Code that is being streamed changes more often than it needs colouring.
  const text = useDeferredValue(code);
  return useMemo(
    () => (lowlight.registered(language) ? lowlight.highlight(language, text).children.map(toElement) : text),
    [text, language],
  );
}
