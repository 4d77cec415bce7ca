import { errorResponse } from "@/app/_server/responses";
import { AppError } from "@/lib/domain/errors";

const notFound = (): Response => errorResponse(new AppError("not_found", "There is no such route."));

export { notFound as GET, notFound as POST, notFound as PUT, notFound as PATCH, notFound as DELETE };
