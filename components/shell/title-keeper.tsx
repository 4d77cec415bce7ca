import { useEffect } from "react";

/**
 * Shows the page's title after a prefix, in an element that comes first and so is the one that counts. It also
 * holds the old title during a navigation, when Next.js removes that before the next has arrived.
 */
export function TitleKeeper({ prefix }: { prefix: string }): null {
  useEffect(() => {
    const shown = document.createElement("title");
    let title = "Countersign";
    function keep(): void {
      title = [...document.querySelectorAll("title")].find((one) => one !== shown && one.text)?.text ?? title;
      if (shown.text !== prefix + title) shown.text = prefix + title;
      if (document.querySelector("title") !== shown) document.head.prepend(shown);
    }
    keep();
    const watch = new MutationObserver(keep);
    watch.observe(document.head, { childList: true, characterData: true, subtree: true });
    return () => {
      watch.disconnect();
      shown.remove();
    };
  }, [prefix]);
  return null;
}
