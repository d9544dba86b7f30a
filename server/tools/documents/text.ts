import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js'

/** One replacement over a whole large text takes about 70 bytes for each line. */
export const PIECE_CHARACTERS = 2 ** 16

/** UTF-8, or UTF-16 with its mark, with `\n` for every line end. Undefined for what is not text. */
export function decodeText(bytes: Buffer): string | undefined {
  const text = legacyHookDecode(bytes, 'utf-8')
  return text.includes('\0') ? undefined : withLineFeeds(text)
}

/** UTF-8, or UTF-16 with its mark, which is kept. Undefined if a single byte is neither, and so would be lost. */
export function decodeExactly(bytes: Buffer): string | undefined {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true, ignoreBOM: true }).decode(bytes)
  } catch {
    return undefined
  }
}

export function withLineFeeds(text: string): string {
  if (!text.includes('\r')) return text
  const pieces: string[] = []
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + PIECE_CHARACTERS
    if (text[end] === '\n') end++
    pieces.push(text.slice(start, end).split(/\r\n?/).join('\n'))
  }
  return pieces.join('')
}
