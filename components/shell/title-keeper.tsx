"use client";

import { useEffect } from "react";

/** Next.js removes a page's title before the next page's has arrived. This holds the old one in between. */
export function TitleKeeper(): null {
  useEffect(() => {
    const spare = document.createElement("title");
    function keep(): void {
      const real = [...document.head.querySelectorAll("title")].find((title) => title !== spare);
      if (real) {
        spare.remove();
        spare.text = real.text;
      } else if (!spare.isConnected) document.head.append(spare);
    }
    keep();
    const watch = new MutationObserver(keep);
    watch.observe(document.head, { childList: true, characterData: true, subtree: true });
    return () => {
      watch.disconnect();
      spare.remove();
    };
  }, []);
  return null;
}
