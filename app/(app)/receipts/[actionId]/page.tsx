import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound, pageActor } from "@/app/_server/pages";
import { ReceiptPage } from "@/components/audit/receipt-page";
import { getReceipt } from "@/lib/server/audit/get-receipt";

export const metadata: Metadata = { title: "Receipt" };

export default async function Page(props: { params: Promise<{ actionId: string }> }): Promise<ReactNode> {
  return <ReceiptPage first={await orNotFound(getReceipt(await pageActor(), await props.params))} />;
}
