import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js'
import { Refusal } from '#core/errors/refusal.ts'
import { encoderFor } from './encode.ts'
import type { Book, Row, Saved, Sheet } from './sheet.ts'

const MAX_REWRITTEN_BYTES = 50 * 2 ** 20

export interface Line extends Row {
  /** The line as it stands in the file, with its line end. It is empty once the line has been removed. */
  text: string
}

/** A text file as lines, which keeps its encoding and line ends. While it is only added to, it is not parsed. */
export interface TextFile {
  lines(): Line[]
  append(line: Line): void
  /** Call this after changing one of `lines()`. */
  noteRewrite(): void
  clear(): void
  asBook(sheet: Sheet): Book
}

export interface TextFormat {
  name: string
  encoding: string
  lineEnd: string
  split(text: string): Line[]
  /** Excel takes a CSV for UTF-8 only if it starts with a byte order mark. */
  marksNewFile?: boolean
}

export async function openTextFile(bytes: Buffer, format: TextFormat): Promise<TextFile> {
  const { name, encoding, lineEnd } = format
  const encode = await encoderFor(encoding, name)
  let mark = encode(getBOMEncoding(bytes) ? '\ufeff' : '')
  let pieces = [bytes.subarray(mark.length)]
  let isNew = bytes.length === 0
  let lines: Line[] | undefined
  let added = ''
  let isRewritten = false
  const endsWith = (text: string): boolean => bytes.subarray(-encode(text).length).equals(encode(text))
  let endsLine = bytes.length === mark.length || endsWith('\n') || endsWith('\r')

  function load(): Line[] {
    if (lines) return lines
    const body = Buffer.concat(pieces)
    if (body.length > MAX_REWRITTEN_BYTES) throw new Refusal(`${name} is over 50 MB, so rows can only be added to it.`)
    const text = new TextDecoder(encoding, { ignoreBOM: true }).decode(body)
    if (text.includes('\ufffd') && !encode(text).equals(body)) {
      throw new Refusal(`${name} has damaged characters, which rewriting it would lose. Save it as UTF-8.`)
    }
    lines = format.split(text + added)
    return lines
  }

  function save(): Saved {
    const text = isRewritten ? load().reduce((all, line) => all + line.text, '') : added
    const [body, isWhole] = [encode(text), isRewritten]
    if (isNew && format.marksNewFile && body.length > text.length) mark = encode('\ufeff')
    if (isWhole) pieces = [body]
    // A short buffer is a part of a shared block, and would keep all of that in memory.
    else pieces.push(Buffer.from(new Uint8Array(body).buffer))
    ;[added, isRewritten, isNew] = ['', false, false]
    return isWhole ? { bytes: Buffer.concat([mark, body]) } : { append: body }
  }

  return {
    lines: load,
    append(line) {
      // A character that the encoding lacks must fail the call that brought it, and not the save of a whole batch.
      if (encoding !== 'utf-8') encode(line.text)
      const last = lines?.findLast(({ text }) => text !== '')
      const isOpen = lines ? last !== undefined && !/[\r\n]$/.test(last.text) : !endsLine
      if (isOpen && last) last.text += lineEnd
      added += (isOpen ? lineEnd : '') + line.text
      lines?.push(line)
      endsLine = true
    },
    noteRewrite() {
      isRewritten = true
    },
    clear() {
      ;[lines, isRewritten] = [[], true]
    },
    asBook: (sheet) => ({
      async sheet(title) {
        if (title !== undefined) throw new Refusal(`${name} is not a workbook, so it has no sheets.`)
        return sheet
      },
      save: async () => save(),
      bytes: () => Buffer.concat([mark, ...pieces]),
      hasOtherSheets: () => false,
    }),
  }
}
