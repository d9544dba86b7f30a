import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding-lite.js'

/** Line ends are replaced a piece at a time, since doing a large text at once takes about 70 bytes for each line. */
export const PIECE_CHARACTERS = 2 ** 16
const LINE_FEED = 0x0a
const SNIFFED_BYTES = 4000
const MOST_DAMAGED_SHARE = 0.2

/**
 * The one place that turns the bytes of a user's file or a web page into text. A byte order mark overrides `encoding`
 * and is dropped, and bytes that do not fit become U+FFFD. A multi-byte encoding such as Shift_JIS works once
 * `@exodus/bytes/encoding.js` has been imported.
 */
export function decodeBytes(bytes: Uint8Array, encoding = 'utf-8'): string {
  return legacyHookDecode(bytes, encoding)
}

/** In another encoding, few of the letters beyond ASCII happen to be valid UTF-8. */
function isDamagedUtf8(sample: Uint8Array): boolean {
  const letters = decodeBytes(sample).match(/\P{ASCII}/gu) ?? []
  return letters.filter((letter) => letter === '\ufffd').length < letters.length * MOST_DAMAGED_SHARE
}

/**
 * Names the encoding of a file that may have been saved by an older program, and loads what decoding it takes. Valid
 * UTF-8 and binary files are not guessed at.
 */
export async function detectEncoding(bytes: Uint8Array): Promise<string> {
  const marked = getBOMEncoding(bytes)
  if (marked) return marked
  const start = firstPieceNotUtf8(bytes)
  if (start === undefined || isBinary(bytes)) return 'utf-8'
  const sample = bytes.subarray(start, start + 2 * PIECE_CHARACTERS)
  if (isDamagedUtf8(sample)) return 'utf-8'
  const [{ analyse }] = await Promise.all([import('chardet'), import('@exodus/bytes/encoding.js')])
  const guesses = analyse(sample).flatMap(({ name }) => normalizeEncoding(name) ?? [])
  const [best = 'utf-8', ...others] = guesses.filter((name) => name !== 'replacement')
  const unknownIn = (name: string): number => decodeBytes(sample, name).match(/[\x80-\x9f\ufffd]/g)?.length ?? 0
  // A few lines of Japanese or Chinese can look most like an encoding that has no letters for many of their bytes.
  if (best === 'utf-8' || unknownIn(best) <= Math.max(sample.length / 50, 1)) return best
  return others.find((name) => unknownIn(name) === 0) ?? best
}

/** Exports and crashed logs leave a few NULs in text. Around a binary file's first NUL are more, or other controls. */
function isBinary(bytes: Uint8Array): boolean {
  const first = bytes.indexOf(0)
  if (first < 0) return false
  const near = decodeBytes(bytes.subarray(Math.max(first - SNIFFED_BYTES, 0), first + SNIFFED_BYTES), 'latin1')
  const between = near.split(/\0+/)
  // biome-ignore lint/suspicious/noControlCharactersInRegex: Control characters are what it looks for.
  return /[\x01-\x08\x0e-\x19]/.test(near) || (between.length - 1) * 10 > between.join('').length
}

/** A user's file as text, with `\n` for every line end and U+2400 for stray NULs. Undefined for a binary file. */
export async function decodeFile(bytes: Uint8Array, known?: string): Promise<string | undefined> {
  let text = decodeBytes(bytes, known)
  // Most files are UTF-8 with no NUL, and each further look at their bytes would take as long as decoding them.
  const encoding = known ?? (text.includes('\ufffd') ? await detectEncoding(bytes) : (getBOMEncoding(bytes) ?? 'utf-8'))
  if (!known && !encoding.startsWith('utf-')) text = decodeBytes(bytes, encoding)
  if (!text.includes('\0')) return withLineFeeds(text)
  if (!encoding.startsWith('utf-16') && isBinary(bytes)) return undefined
  return withLineFeeds(text).replace(/\0+/g, '\u2400')
}

function firstPieceNotUtf8(bytes: Uint8Array): number | undefined {
  const decoder = new TextDecoder('utf-8', { fatal: true })
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    // A piece ends after a line, so that no character is cut in two.
    end = bytes.indexOf(LINE_FEED, start + PIECE_CHARACTERS) + 1 || bytes.length
    try {
      decoder.decode(bytes.subarray(start, end))
    } catch {
      return start
    }
  }
  return undefined
}

/** As `decodeBytes`, with `\n` for every line end. Undefined for a binary file. */
export function decodeText(bytes: Uint8Array, encoding?: string): string | undefined {
  const text = decodeBytes(bytes, encoding)
  return text.includes('\0') ? undefined : withLineFeeds(text)
}

/** For a file that will be written back: it keeps the byte order mark, and is undefined if any byte would be lost. */
export function decodeExactly(bytes: Uint8Array): string | undefined {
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
