import { LRUCache } from "lru-cache";
import { sha256 } from "@/lib/infra/hash";
import type { Media } from "./content-block";

/** Bedrock's, which are also within every other provider's. */
const MOST_BYTES = 3_750_000;
const MOST_PIXELS_A_SIDE = 8000;
const FORMATS = ["png", "jpeg", "gif", "webp"];

async function convert(image: Media): Promise<Media> {
  const { default: sharp } = await import("sharp");
  const bytes = Buffer.from(image.data, "base64");
  const { format, width, height } = await sharp(bytes).metadata();
  const longest = Math.max(width, height);
  if (FORMATS.includes(format) && bytes.length <= MOST_BYTES && longest <= MOST_PIXELS_A_SIDE)
    return { ...image, mimeType: `image/${format}` };
  for (let side = Math.min(longest, MOST_PIXELS_A_SIDE); ; side = Math.floor(side * 0.7)) {
    const scaled = await sharp(bytes)
      .autoOrient()
      .resize(side, side, { fit: "inside" })
      .flatten({ background: "white" })
      .jpeg({ quality: 85 })
      .toBuffer();
    if (scaled.length <= MOST_BYTES)
      return { ...image, mimeType: "image/jpeg", data: scaled.toString("base64") };
  }
}

/** Every request of a thread carries its images again. */
const fitted = new LRUCache<string, Media>({ maxSize: 50e6, sizeCalculation: ({ data }) => data.length });

/** The image under its true type, scaled if it is too large. Nothing if its bytes are no image. */
export async function fitImage(image: Media): Promise<Media | undefined> {
  const key = sha256(image.data);
  const result = fitted.get(key) ?? (await convert(image).catch(() => undefined));
  fitted.set(key, result);
  return result;
}
