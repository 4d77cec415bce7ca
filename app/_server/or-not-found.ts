import { notFound } from "next/navigation";
import { isAppError } from "@/lib/domain/errors";

/** Shows the not-found page for what is missing or not the reader's to see. */
export async function orNotFound<T>(reading: Promise<T>): Promise<T> {
  try {
    return await reading;
  } catch (error) {
    if (isAppError(error) && (error.code === "not_found" || error.code === "forbidden")) notFound();
    throw error;
  }
}
