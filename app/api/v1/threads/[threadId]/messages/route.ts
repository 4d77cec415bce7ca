import { apiRoute } from "@/app/_server/api-route";
import { sendMessage } from "@/lib/server/threads/messages";

export const POST = apiRoute(sendMessage, 202);
