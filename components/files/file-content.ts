export function toBase64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(";base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

export type Content = { text: string } | { image: string | null };

const IMAGE = /\.(png|jpe?g|gif|webp)$/i;

export async function decode(path: string, bytes: ArrayBuffer): Promise<Content> {
  try {
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch {
    // A browser tells these formats apart by their first bytes.
    return { image: IMAGE.test(path) ? `data:image/png;base64,${await toBase64(new Blob([bytes]))}` : null };
  }
}
