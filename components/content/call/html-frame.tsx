import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { readHtml } from "@/lib/domain/risk/read-html";
import { Marks } from "../marks";
import { HostList } from "./host-list";

const HEAD = `<!doctype html><html lang="en"><title>HTML</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
  :root { color-scheme: light dark }
  body { margin: 0; padding: 2px 12px; display: flow-root; font: 13px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; color: light-dark(#1a1a1f, #ededf0) }
  pre { white-space: pre-wrap }
  a { color: light-dark(#464cc9, #a4a9ff); text-decoration: underline }
  .host, .image { margin: 0 4px; padding: 1px 4px; border: 1px solid #8886; border-radius: 4px; font: 11px ui-monospace, monospace }
  .marked { border-color: currentColor; color: light-dark(#b52128, #ff9191) }
</style><body>`;

/** As tall as its content, so that none is out of sight. That needs the page's origin, which is safe with no scripts. */
function Frame({ html }: { html: string }): ReactNode {
  const frame = useRef<HTMLIFrameElement>(null);
  const [height, setHeight] = useState(96);
  useEffect(() => {
    const element = frame.current;
    // A click gives the frame the focus, and the page would then hear no key.
    function passOn(event: KeyboardEvent): void {
      if (!element?.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
    }
    function fit(): void {
      element?.contentDocument?.addEventListener("keydown", passOn);
      const body = element?.contentDocument?.body;
      if (body?.firstChild) setHeight(body.offsetHeight + 2);
    }
    // It may have loaded before the page came alive, in which case the observer's first call measures it.
    const observer = new ResizeObserver(fit);
    if (element) observer.observe(element);
    element?.addEventListener("load", fit);
    return () => {
      observer.disconnect();
      element?.contentDocument?.removeEventListener("keydown", passOn);
      element?.removeEventListener("load", fit);
    };
  }, []);
  return (
    <iframe
      ref={frame}
      title="The HTML, drawn with nothing loaded"
      sandbox="allow-same-origin"
      srcDoc={HEAD + html}
      style={{ height }}
      className="block min-h-10 w-full rounded-md border"
    />
  );
}

/** HTML as its reader would see it, except that nothing is hidden or fetched, and each link names its host. */
export default function HtmlFrame({ text }: { text: string }): ReactNode {
  const { inert, links, loads, marks } = useMemo(() => readHtml(text), [text]);
  const placed = new Set([...links, ...loads].flatMap((host) => host.marks.map(({ label }) => label)));
  return (
    <>
      <Marks marks={marks.filter(({ label }) => !placed.has(label))} />
      {inert !== null && <Frame html={inert} />}
      <HostList hosts={links} />
      <HostList hosts={loads} loaded />
    </>
  );
}
