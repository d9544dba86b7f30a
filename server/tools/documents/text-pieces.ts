// A page of a large text is decoded and redacted without the rest.
import { setImmediate } from 'node:timers/promises'
import { decodeFile } from '#core/text/decode.ts'
import { PAGE_CHARACTERS, type Page, pageNote } from '../pages.ts'

/** A piece ends at a line's end if there is one within this many bytes, and so a page stays within its size. */
export const REACH = 4000
const PAGE_BYTES = PAGE_CHARACTERS - REACH
const PIECE_BYTES = 2 ** 20
/** The longest secret is shorter than this. */
const MARGIN = 80_000

export interface LargeText {
  page(number?: number): Promise<Page>
  pieces(signal?: AbortSignal): AsyncGenerator<string>
}

/** Redacts the middle one of three neighbouring texts, together with any secret that lies across its edges. */
function redactBetween(before: string, text: string, after: string, redact: (text: string) => string): string {
  const joined = before + text + after
  const whole = redact(joined)
  if (whole === joined) return text
  const [head, tail] = [redact(before), redact(after)]
  let [start, kept] = [0, 0]
  while (start < head.length && head[start] === whole[start]) start++
  while (kept < tail.length && tail.at(-1 - kept) === whole.at(-1 - kept)) kept++
  return whole.slice(start, whole.length - kept)
}

export interface TextBytes {
  size: number
  read(start: number, length: number): Buffer
  /** The kind of UTF-16, if it is that. Any other encoding is judged for each piece. */
  wide?: string
}

export function inPieces({ size, read, wide }: TextBytes, redact: (text: string) => string): LargeText {
  const lineEnd = Buffer.from(wide === 'utf-16le' ? [10, 0] : wide ? [0, 10] : [10])

  function cutNear(offset: number): number {
    if (offset <= 0 || offset >= size) return offset <= 0 ? 0 : size
    const from = offset - (offset % lineEnd.length)
    const near = read(from, REACH)
    const at = near.indexOf(lineEnd)
    if (at >= 0 && at % lineEnd.length === 0) return from + at + lineEnd.length
    return (
      from +
      (wide
        ? 0
        : Math.max(
            near.findIndex((byte) => byte >> 6 !== 0b10),
            0,
          ))
    )
  }

  async function piece(index: number, length: number): Promise<string> {
    const cuts = [-MARGIN, 0, length, length + MARGIN].map((offset) => cutNear(index * length + offset))
    const [before = '', text = '', after = ''] = await Promise.all(
      cuts.slice(1).map(async (end, at) => {
        const start = cuts[at] ?? 0
        return (await decodeFile(read(start, end - start), wide)) ?? '[binary data, not read]\n'
      }),
    )
    return redactBetween(before, text, after, redact)
  }

  return {
    async page(number = 1) {
      const pages = Math.ceil(size / PAGE_BYTES)
      const note = pageNote(number, pages)
      return { text: (await piece(number - 1, PAGE_BYTES)) + note, pages }
    },
    async *pieces(signal) {
      for (let index = 0; index * PIECE_BYTES < size; index++) {
        await setImmediate(undefined, { signal })
        yield piece(index, PIECE_BYTES)
      }
    },
  }
}
