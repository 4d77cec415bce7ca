import { common, createLowlight } from "lowlight";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import { VisibleText } from "./visible-text";

const lowlight = createLowlight(common);

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** What the language `auto` chooses from. */
const LIKELY = ["python", "javascript", "typescript", "go", "ruby", "diff"];

function toElements(nodes: Node[], exact: boolean): ReactNode {
  return [...nodes.entries()].map(([index, node]) => {
    if (node.type === "text") return exact ? <VisibleText key={index} text={node.value} /> : node.value;
    return (
      node.type === "element" && (
        <span key={index} className={(node.properties.className as string[]).join(" ")}>
          {toElements(node.children, exact)}
        </span>
      )
    );
  });
}

function highlight(text: string, language: string): Node[] {
  const known = lowlight.registered(language) ? lowlight.highlight(language, text) : undefined;
  const tree = language === "auto" ? lowlight.highlightAuto(text, { subset: LIKELY }) : known;
  // A guess that finds no language gives no text either.
  return tree?.children.length ? tree.children : [{ type: "text", value: text }];
}

/** `exact` labels invisible characters. */
type Props = { code: string; language: string; exact?: boolean };

export default function HighlightedCode({ code, language, exact = false }: Props): ReactNode {
  // Code that is being streamed changes more often than it needs colouring.
  const deferred = useDeferredValue(code);
  const text = exact ? code : deferred;
  return useMemo(() => toElements(highlight(text, language), exact), [text, language, exact]);
}
