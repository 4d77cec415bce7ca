import Link from "next/link";
import type { ReactNode } from "react";

export function SpentLink(): ReactNode {
  return (
    <>
      <h1 className="font-semibold text-lg">This link no longer works</h1>
      <p className="text-muted">
        It has been used or has expired. Ask an admin for a new one, or{" "}
        <Link href="/sign-in" className="link">
          sign in
        </Link>
        .
      </p>
    </>
  );
}
