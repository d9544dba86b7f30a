// A text file that is too large to hold is read a piece at a time.
import { statSync } from 'node:fs'
import { decodeFile, detectEncoding } from '#core/text/decode.ts'
import { readRange } from '../../system/append-file.ts'
import { documentFormatOf, formatOf } from './format.ts'
import { MAX_DOCUMENT_BYTES } from './read.ts'
import { inPieces, type LargeText, REACH } from './text-pieces.ts'

/** Undefined unless the file is plain text of more than 50 MB. */
export async function openLargeText(
  absolute: string,
  redact: (text: string) => string,
): Promise<LargeText | undefined> {
  const size = statSync(absolute, { throwIfNoEntry: false })?.size ?? 0
  if (size <= MAX_DOCUMENT_BYTES) return undefined
  const head = readRange(absolute, 0, REACH)
  const isText = formatOf(head, absolute) === 'text' && !documentFormatOf(head, absolute)
  if (!isText || (await decodeFile(head)) === undefined) return undefined
  // Only the file's start says that it is UTF-16.
  const wide = /^utf-16.e$/.exec(await detectEncoding(head))?.[0]
  return inPieces({ size, read: (start, length) => readRange(absolute, start, length), wide }, redact)
}
