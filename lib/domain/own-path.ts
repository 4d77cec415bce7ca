/** One slash, then only characters that no browser can read as the start of another host. */
const OWN_PATH = /^\/(?:\w[\w/-]*)?(?:\?[\w%&=+.*~-]*)?$/;

/** Where to go after signing in: the place that was asked for, if it is ours. */
export function ownPath(wanted: unknown): string {
  return typeof wanted === "string" && OWN_PATH.test(wanted) ? wanted : "/";
}
