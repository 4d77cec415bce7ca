import { Parser } from "htmlparser2";
import { spellHidden } from "../invisible-characters";
import { distinct, type Host, hostOf, hostsIn, withClaim } from "./hosts";
import { HIDDEN, inOrder, type Mark } from "./mark";

export type HtmlReading = {
  /** The same content as markup that names no address, or null if it could not be read. */
  inert: string | null;
  /** Of its links, and of the URLs in its text. */
  links: Host[];
  /** What a mail program would fetch when it is opened. */
  loads: Host[];
  marks: Mark[];
};

const MAX_DEPTH = 200;

const setOf = (words: string): Set<string> => new Set(words.split(" "));
const DRAWN = setOf(
  "p div span br hr b strong i em u s small sub sup center blockquote pre code h1 h2 h3 h4 h5 h6 ul ol li dl dt dd table caption thead tbody tfoot tr td th",
);
const BLOCKS = setOf("article section header footer main nav aside figure form details summary address");
const ACTIVE = setOf("script form iframe frame object embed applet base");
const NOT_TEXT = setOf("script style title");
const LAYOUT = setOf("align colspan rowspan cellpadding");
const SOURCES = ["src", "srcset", "background", "poster", "data", "action", "href", "xlink:href"];

/** Nothing here can move text out of sight. Colours are left out too, since white on white would. */
const KEPT_STYLE = /^\s*(font-(weight|style)|text-(align|decoration)|border-collapse)\s*:[\w\s-]+$/i;
const HIDING =
  /display\s*:\s*none|visibility\s*:\s*hidden|(opacity|font-size|max-height)\s*:\s*(0+(\.0\d*)?[a-z%]*|1px)\s*(;|!|$)/i;

const escaped = (text: string): string => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function keptAttributes(attributes: Record<string, string>): string {
  const style = (attributes.style ?? "").split(";").filter((rule) => KEPT_STYLE.test(rule));
  const layout = Object.entries(attributes).filter(
    ([name, value]) => LAYOUT.has(name) && /^\w{1,7}$/.test(value),
  );
  if (style.length > 0) layout.push(["style", style.join(";")]);
  return layout.map(([name, value]) => ` ${name}="${escaped(value)}"`).join("");
}

const isActive = (name: string, attributes: Record<string, string>): boolean =>
  ACTIVE.has(name) ||
  /refresh/i.test(attributes["http-equiv"] ?? "") ||
  Object.keys(attributes).some((key) => key.startsWith("on"));

type Open = { name: string; closing: string; hides: boolean; link?: { host: Host; text: string } };

const HIDES: Mark = { kind: "deceives", label: "HTML hides text" };
const TOO_DEEP: Mark = { kind: "unread", label: "HTML too deep to read" };

/** Writes the markup anew from what the parser found, so nothing is passed on that it did not understand. */
export function readHtml(html: string): HtmlReading {
  const [out, open, marks]: [string[], Open[], Mark[]] = [[], [], []];
  const [links, loads]: [Host[], (Host | undefined)[]] = [[], []];
  let isTooDeep = false;

  function onopentag(name: string, attributes: Record<string, string>): void {
    const element: Open = {
      name,
      closing: "",
      hides: "hidden" in attributes || HIDING.test(attributes.style ?? ""),
    };
    if (open.push(element) > MAX_DEPTH) {
      isTooDeep = true;
      parser.pause();
    }
    if (isActive(name, attributes)) marks.push({ kind: "deceives", label: "HTML with a script or form" });
    const isLink = name === "a" || name === "area";
    const sources = SOURCES.flatMap((key) => attributes[key] ?? []).filter(
      (url) => isLink || !/^data:image/i.test(url),
    );
    const hosts = sources.map((url) => hostOf(url));
    loads.push(...(isLink ? [] : hosts), ...hostsIn(attributes.style ?? ""));
    if (isLink && hosts[0]) element.link = { host: hosts[0], text: "" };
    const drawn = isLink ? "a" : DRAWN.has(name) ? name : BLOCKS.has(name) ? "div" : undefined;
    if (drawn) out.push(`<${drawn}${keptAttributes(attributes)}>`);
    if (drawn && drawn !== "br" && drawn !== "hr") element.closing = `</${drawn}>`;
    if (name === "img") {
      const about = [attributes.alt, hosts[0] && `from ${hosts[0].name}`].filter(Boolean).join(", ");
      out.push(`<span class="image">Image not loaded${escaped(spellHidden(about && `: ${about}`))}</span>`);
    }
  }

  function ontext(text: string): void {
    if (NOT_TEXT.has(open.at(-1)?.name ?? "")) {
      if (text.split("}").some((rule) => HIDING.test(rule))) marks.push(HIDES);
      loads.push(...hostsIn(text));
      return;
    }
    if (text.trim() && open.some(({ hides }) => hides)) marks.push(HIDES);
    // An entity may stand for a character that the arguments do not hold.
    const shown = spellHidden(text);
    if (shown !== text) marks.push(HIDDEN);
    const link = open.findLast((element) => element.link)?.link;
    if (link) link.text += text;
    else links.push(...hostsIn(text));
    out.push(escaped(shown));
  }

  function onclosetag(): void {
    const { closing = "", link } = open.pop() ?? {};
    out.push(closing);
    if (!link) return;
    const host = withClaim(link.host, link.text);
    links.push(host);
    out.push(`<span class="host${host.marks.length > 0 ? " marked" : ""}">${escaped(host.name)}</span>`);
  }

  // Outlook draws what is inside a conditional comment.
  const oncomment = (text: string): void => void loads.push(...hostsIn(text));
  const parser = new Parser({ onopentag, ontext, onclosetag, oncomment });
  parser.end(html);
  if (isTooDeep) return { inert: null, links: [], loads: [], marks: [TOO_DEEP] };
  const found = { links: distinct(links), loads: distinct(loads) };
  const ofHosts = [...found.links, ...found.loads].flatMap((host) => host.marks);
  if (found.loads.length > 0) marks.push({ kind: "network", label: "HTML loads remote content" });
  return { inert: out.join(""), ...found, marks: inOrder([...marks, ...ofHosts]) };
}
