import punycode from "punycode/punycode.js";
import type { Part } from "./choose-view";
import { type Mark, TOO_LONG } from "./mark";

/** `name` is what is looked up, in ASCII. `readsAs` is how it is drawn, where that differs. */
export type Host = { name: string; readsAs: string | null; marks: Mark[] };

const deceives = (label: string): Mark => ({ kind: "deceives", label });

/** Cyrillic, Greek and Armenian letters that pass for Latin ones. */
const PASS_FOR_LATIN = /^[\p{sc=Latin}\p{M}\d\-_авгезкмнопрстухшъыьѕіјёїһԁԛԝӏѵүαβγεηικμνορστυχωϲϳօսոհցզ]+$/u;

/** A name that is wholly in another script, and could not be taken for a Latin one, is ordinary. */
function looksAlike(label: string): boolean {
  if (!/[^ -~]/.test(label)) return false;
  const mixes =
    /\p{sc=Latin}/u.test(label) &&
    /[^\p{sc=Latin}\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang} -~]/u.test(label);
  return mixes || PASS_FOR_LATIN.test(label) || /[a-z][ノ丿〳][a-z]/.test(label);
}

function toUnicode(name: string): string {
  try {
    return punycode.toUnicode(name);
  } catch {
    return name;
  }
}

function hostNamed(name: string, marks: Mark[]): Host {
  const drawn = toUnicode(name);
  const labels = drawn.split(".");
  // Under an ending such as .рф, a Cyrillic name is what one expects.
  const isNative = !/\p{sc=Latin}/u.test(drawn);
  const lookAlike = !isNative && labels.some(looksAlike) ? [deceives(`Look-alike letters: ${name}`)] : [];
  return { name, readsAs: drawn === name ? null : drawn, marks: [...lookAlike, ...marks] };
}

const UNREAD: Host = {
  name: "no readable host",
  readsAs: null,
  marks: [{ kind: "unread", label: "A URL could not be read" }],
};
const TOO_MANY: Host = { name: "more than can be read", readsAs: null, marks: [TOO_LONG] };
const MAX_HOSTS = 1_000;
/** Converting a name to ASCII takes quadratic time. */
const MAX_AUTHORITY = 1_000;
/** As in billing.example.com.collect.example.net, which a narrow row would cut after ".com". */
const BEGINS_AS_ANOTHER = /\.(com|org|net|gov|edu)\.[^.]+\.[^.]/;
const WEB = /^(https?|ftps?|wss?):$/;

/** Where a URL leads, as a browser reads it. Nothing for one that names no host, such as a path. */
export function hostOf(written: string): Host | undefined {
  const text = written.trim().replace(/^[/\\]{2}/, "https://");
  if (!/^[a-z][a-z\d+.\t\n\r-]*:/i.test(text)) return;
  const authority = /^[^:]*:[/\\]*([^/?#]*)/.exec(text)?.[1] ?? "";
  if (authority.length > MAX_AUTHORITY) return TOO_MANY;
  if (!URL.canParse(text)) return UNREAD;
  const { protocol, hostname, port, username, password, pathname } = new URL(text);
  if (protocol === "mailto:") return addressHosts(pathname)[0];
  if (/^(javascript|vbscript|data|file):$/.test(protocol))
    return { name: protocol, readsAs: null, marks: [deceives(`A ${protocol} URL`)] };
  if (!hostname) return;
  // Only a web URL's host comes back in ASCII.
  const name = URL.canParse(`http://${hostname}`) ? new URL(`http://${hostname}`).hostname : hostname;
  const spelt = authority.replace(/^.*@/s, "").replace(/:\d*$/, "").toLowerCase();
  const marks: Mark[] = [];
  if (/[\\\s]/.test(authority)) {
    // Browsers end the host at a backslash. curl and Python read on, to what follows an @.
    marks.push(deceives("Programs disagree on a URL's host"));
  } else if (username || password) {
    if (WEB.test(protocol) || username.includes(".")) marks.push(deceives(`Really goes to ${name}`));
  } else if (spelt !== name && spelt !== toUnicode(name) && !name.startsWith("[")) {
    marks.push(deceives(`Really goes to ${name}`));
  }
  if (BEGINS_AS_ANOTHER.test(name))
    marks.push(deceives(`Really goes to …${name.split(".").slice(-2).join(".")}`));
  const host = hostNamed(name, marks);
  return port ? { ...host, name: `${name}:${port}` } : host;
}

const URLS = /(?:\b[a-z][a-z\d+]{1,20}:\/\/|\bhttps?:[/\\]{0,20}(?=[^\s/\\]{1,100}\.\S)|\bwww\.)[^\s<>"`]+/gi;
/** `\n` in code, and the brackets and stops of the sentence around a URL. */
const AFTER_URL = /(\\[nrt"'][^@]{0,200}|[.,;:!?'*\\)\]}]{1,20})$/;

export function distinct(hosts: (Host | undefined)[]): Host[] {
  const byName = new Map<string, Host>();
  for (const host of hosts) {
    if (!host) continue;
    const known = byName.get(host.name)?.marks ?? [];
    const fresh = host.marks.filter(({ label }) => !known.some((mark) => mark.label === label));
    byName.set(host.name, { ...host, marks: [...known, ...fresh] });
  }
  return [...byName.values()];
}

function eachOf<T>(found: T[], read: (one: T) => Host | Host[] | undefined): Host[] {
  return distinct([
    ...found.slice(0, MAX_HOSTS).flatMap(read),
    found.length > MAX_HOSTS ? TOO_MANY : undefined,
  ]);
}

/** The hosts of the URLs anywhere in a text. What only resembles a URL, such as a template, is passed over. */
export function hostsIn(text: string): Host[] {
  // In a Markdown link, a URL may be the text of another.
  const found = [...new Set(text.replaceAll("](", " ").match(URLS))];
  const hosts = eachOf(found, (url) => hostOf(url.replace(AFTER_URL, "").replace(/^www\./i, "http://$&")));
  return hosts.filter(({ name }) => name !== UNREAD.name);
}

function domainsIn(text: string): Host[] {
  const found = [...text.matchAll(/@([^\s@<>,;"'()?]{1,255})/g)];
  return eachOf(found, ([, domain = ""]) => hostOf(`http://${domain.replace(/\.$/, "")}`));
}

/** The domains of a list of email addresses. In `"a@x.com" <b@y.com>` it is y.com. */
function addressHosts(text: string): Host[] {
  if (text.length > 20_000) return [TOO_MANY];
  const entries = text.match(/(?:"[^"]{0,300}"|[^,;])+/g) ?? [];
  return distinct(
    entries.flatMap((entry) => {
      const all = domainsIn(entry);
      const real = domainsIn(entry.replace(/"[^"]{0,300}"|\([^()]{0,300}\)|^[^<>]*(?=<)/g, " "));
      const poses = all.some(({ name }) => !real.some((host) => host.name === name));
      return real.map((host) =>
        poses ? { ...host, marks: [...host.marks, deceives(`Really goes to ${host.name}`)] } : host,
      );
    }),
  );
}

/** A link whose text names one site while it leads to another. */
export function withClaim(host: Host, linkText: string): Host {
  const text = linkText.trim();
  const isBareName =
    /^[\w-]{1,63}(\.[\w-]{1,63}){0,5}\.(com|org|net|io|gov|edu|co|dev|app|[a-z]{2})(\/\S*)?$/i.test(text);
  const isFileName = /^[\w.-]+\.(md|py|js|ts|rs|rb|go|sh)$/.test(text);
  const site = ({ name }: Host): string => `.${name.replace(/^www\./, "")}`;
  const claimed = hostsIn(isBareName && !isFileName ? `http://${text}` : text);
  if (claimed.every((claim) => site(host).endsWith(site(claim)))) return host;
  return { ...host, marks: [...host.marks, deceives(`Really goes to ${host.name}`)] };
}

/** The hosts in Markdown, or in text that may be drawn as Markdown. */
function linkedHosts(text: string): Host[] {
  const links = [...text.matchAll(/\[([^[\]\n]{1,300})\]\((https?:[^\s()]{1,2000})/g)];
  const claims = eachOf(links, ([, label = "", url = ""]) => {
    const host = hostOf(url);
    return host && host !== UNREAD ? withClaim(host, label) : undefined;
  });
  return distinct([...claims, ...hostsIn(text)]);
}

/** The hosts that a value names. Those of HTML are found by `readHtml`. */
export function hostsOfPart({ view, text }: Pick<Part, "view" | "text">): Host[] {
  if (view === "email") return distinct([...addressHosts(text), ...linkedHosts(text)]);
  if (view !== "url") return linkedHosts(text);
  const host = hostOf(text) ?? (/^[^\s/.]+\.[^\s/]/.test(text) ? hostOf(`https://${text}`) : undefined);
  // A redirect's target, say.
  const others = linkedHosts(text.replace(/^\s*[^\s:]+:/, ""));
  return distinct([host, ...others]);
}
