// Reads the workbooks of Excel 97 to 2003. Their records are described in Microsoft's [MS-XLS]. The libraries for this
// format lose the text of a formula that was filled down, or the formats that make a number a postcode or a price.
import { Reader } from '@kenjiuno/msgreader/lib/Reader.js'
import { Refusal } from '#core/errors/refusal.ts'
import {
  type Cell,
  type CellBook,
  cellStyleOf,
  DAYS_FROM_1900_TO_1904,
  formatCodes,
  hiddenColumnsNote,
  type Look,
  lettersOf,
  marked,
  type SheetSink,
} from './workbook.ts'
import { linkIn } from './xls-link.ts'

const RECORD = {
  formula: 0x06,
  end: 0x0a,
  note: 0x1c,
  date1904: 0x22,
  password: 0x2f,
  font: 0x31,
  continued: 0x3c,
  object: 0x5d,
  columns: 0x7d,
  sheet: 0x85,
  shortNumbers: 0xbd,
  richText: 0xd6,
  style: 0xe0,
  strings: 0xfc,
  sharedString: 0xfd,
  objectText: 0x1b6,
  link: 0x1b8,
  number: 0x203,
  text: 0x204,
  booleanOrError: 0x205,
  formulaText: 0x207,
  row: 0x208,
  shortNumber: 0x27e,
  format: 0x41e,
  begin: 0x809,
}
const EXCEL_97 = 0x600
const COMMENT_OBJECT = 0x19
const ERRORS: Record<number, string> = {
  0: '#NULL!',
  7: '#DIV/0!',
  15: '#VALUE!',
  23: '#REF!',
  29: '#NAME?',
  36: '#NUM!',
}

/** A long record goes on in `more`. */
interface XlsRecord {
  id: number
  data: Buffer
  more: Buffer[]
}

/** Gives the records of the part that begins at `start`, without those of the charts inside it. */
function* recordsAt(stream: Buffer, start: number): Generator<XlsRecord> {
  let [at, depth] = [start, 0]
  function next(): Buffer {
    const end = at + 4 + stream.readUInt16LE(at + 2)
    const data = stream.subarray(at + 4, end)
    at = end
    return data
  }
  do {
    const record: XlsRecord = { id: stream.readUInt16LE(at), data: next(), more: [] }
    while (record.id !== RECORD.end && stream.readUInt16LE(at) === RECORD.continued) record.more.push(next())
    if (record.id === RECORD.begin) depth++
    if (record.id === RECORD.end) depth--
    else if (depth === 1) yield record
  } while (depth > 0)
}

/**
 * Gives a record's strings from `start` on. One that is cut by the record's end says again how wide its letters are.
 * With `fonts`, the looks of their parts are marked.
 */
function* stringsIn(
  { data: first, more }: XlsRecord,
  start: number,
  lengthBytes = 2,
  fonts?: Look[],
): Generator<string, undefined> {
  let [data, at, next] = [first, start, 0]
  function moveOn(): void {
    while (at >= data.length) {
      at -= data.length
      const following = more[next++]
      if (!following) throw new Error('a text is cut off.')
      data = following
    }
  }
  function take(bytes: number): number {
    moveOn()
    at += bytes
    return data.readUIntLE(at - bytes, bytes)
  }
  while (at < data.length + (more[next]?.length ?? 0) || next + 1 < more.length) {
    const length = take(lengthBytes)
    let flags = take(1)
    const [runCount, phoneticBytes] = [flags & 8 ? take(2) : 0, flags & 4 ? take(4) : 0]
    let text = ''
    while (text.length < length) {
      if (at >= data.length) flags = take(1)
      const end = at + (length - text.length) * (flags & 1 ? 2 : 1)
      text += data.toString(flags & 1 ? 'utf16le' : 'latin1', at, end)
      at = Math.min(end, data.length)
    }
    const runs = Array.from({ length: runCount }, () => ({ from: take(2), font: take(2) }))
    at += phoneticBytes
    const parts = runs.map(({ from, font }, index) => marked(text.slice(from, runs[index + 1]?.from), fonts?.[font]))
    yield text.slice(0, runs[0]?.from) + parts.join('')
  }
}

const stringIn = (record: XlsRecord, start: number, lengthBytes?: number): string =>
  stringsIn(record, start, lengthBytes).next().value ?? ''

const double = Buffer.alloc(8)

/** It is an integer or the first 30 bits of a double, and may stand for a hundredth of that. */
function shortNumber(bits: number): string {
  double.writeInt32LE(bits & ~3, 4)
  return String((bits & 2 ? bits >> 2 : double.readDoubleLE()) / (bits & 1 ? 100 : 1))
}

function booleanOrError(value = 0, isError: boolean): [type: string, value: string] {
  return isError ? ['e', ERRORS[value] ?? '#N/A'] : ['b', String(value)]
}

/** The text of a comment or a text box follows its record. Each part of it says how wide its letters are. */
function objectText({ data, more }: XlsRecord): string {
  const length = data.readUInt16LE(10)
  let text = ''
  for (const part of more) if (text.length < length) text += part.toString((part[0] ?? 0) & 1 ? 'utf16le' : 'latin1', 1)
  return text.slice(0, length).replace(/\s+/g, ' ').trim()
}

const addressOf = (row: number, column: number): string => `${lettersOf(column + 1)}${row + 1}`

function readSheet(records: Iterable<XlsRecord>, { cell: onCell, hiddenRow, note }: SheetSink): void {
  let formula: Cell | undefined
  let object = { kind: 0, id: 0 }
  const comments = new Map<number, string>()
  for (const record of records) {
    const { id, data } = record
    const word = (index: number): number => data.readUInt16LE(2 * index)
    const cell = (type: string, value?: string): Cell => ({
      row: word(0) + 1,
      column: word(1) + 1,
      style: word(2),
      type,
      value,
    })
    if (id === RECORD.sharedString) onCell(cell('s', String(data.readUInt32LE(6))))
    else if (id === RECORD.shortNumber) onCell(cell('n', shortNumber(data.readInt32LE(6))))
    else if (id === RECORD.shortNumbers) {
      for (let at = 4, column = word(1) + 1; at + 6 < data.length; at += 6, column++)
        onCell({ ...cell('n', shortNumber(data.readInt32LE(at + 2))), column, style: data.readUInt16LE(at) })
    } else if (id === RECORD.number) onCell(cell('n', String(data.readDoubleLE(6))))
    else if (id === RECORD.text || id === RECORD.richText) onCell(cell('str', stringIn(record, 6)))
    else if (id === RECORD.booleanOrError) onCell(cell(...booleanOrError(data[6], data[7] === 1)))
    else if (id === RECORD.formula) {
      // Bytes that are no number give the kind of the result. A text follows in a record of its own.
      if (word(6) !== 0xffff) onCell({ ...cell('n', String(data.readDoubleLE(6))), formula: '' })
      else if (data[6] === 0) formula = cell('str')
      else if (data[6] !== 3) onCell(cell(...booleanOrError(data[8], data[6] === 2)))
    } else if (id === RECORD.formulaText && formula) onCell({ ...formula, value: stringIn(record, 0) })
    else if (id === RECORD.row && word(6) & 0x20) hiddenRow?.(word(0) + 1)
    else if (id === RECORD.columns && word(4) & 1) note?.(hiddenColumnsNote(word(0) + 1, word(1) + 1))
    else if (id === RECORD.object) object = { kind: word(2), id: word(3) }
    else if (id === RECORD.objectText && note) {
      const text = objectText(record)
      if (object.kind === COMMENT_OBJECT) comments.set(object.id, text)
      else if (text) note(`[text box: ${text}]`)
    } else if (id === RECORD.note) {
      const said = comments.get(word(3))
      note?.(`[comment on ${addressOf(word(0), word(1))}${said === undefined ? ', not read' : `: ${said}`}]`)
    } else if (id === RECORD.link) {
      const ends = new Set([addressOf(word(0), word(2)), addressOf(word(1), word(3))])
      note?.(`[${[...ends].join(':')} links to ${linkIn(data.subarray(28))}]`)
    }
  }
}

/** Undefined for another kind of compound file, and for a workbook of Excel 95 or before. */
export function openXls(bytes: Buffer, name: string, withMarks = false): CellBook | undefined {
  const file = new Reader(new DataView(bytes.buffer, bytes.byteOffset, bytes.length))
  file.parse()
  const found = file
    .rootFolder()
    .fileNameSets()
    .find((each) => /^workbook$/i.test(each.name))
  if (!found || found.length > bytes.length) return undefined
  const stream = Buffer.from(found.provider().buffer)
  if (stream.readUInt16LE(0) !== RECORD.begin || stream.readUInt16LE(4) !== EXCEL_97) return undefined
  const book: CellBook = {
    sheets: [],
    strings: [],
    styles: [],
    epoch: 0,
    read({ part, holdsCells }, sink) {
      if (!holdsCells) return sink.note?.('[chart or macro, not read]')
      // Some programs write a sheet's cells in another order than row by row.
      const cells: Cell[] = []
      readSheet(recordsAt(stream, Number(part)), { ...sink, cell: (cell) => cells.push(cell) })
      for (const cell of cells.sort((a, b) => a.row - b.row || a.column - b.column)) sink.cell(cell)
    },
  }
  const codes = formatCodes()
  const fonts: Look[] = []
  for (const record of recordsAt(stream, 0)) {
    const { id, data } = record
    if (id === RECORD.password) throw new Refusal(`${name} has a password. Save a copy without one.`)
    if (id === RECORD.date1904 && data[0] === 1) book.epoch = DAYS_FROM_1900_TO_1904
    else if (id === RECORD.format) codes.set(String(data.readUInt16LE(0)), stringIn(record, 2))
    else if (id === RECORD.font) {
      fonts.push({ isStruck: (data.readUInt16LE(2) & 8) > 0, isRaised: data[8] === 1 })
      // No font has the number 4.
      if (fonts.length === 4) fonts.push({})
    } else if (id === RECORD.style)
      book.styles.push(
        cellStyleOf(codes.get(String(data.readUInt16LE(2))), book.epoch, fonts[data.readUInt16LE(0)]?.isStruck),
      )
    else if (id === RECORD.strings)
      book.strings = stringsIn(record, 8, 2, withMarks ? fonts : undefined)
        .take(data.readUInt32LE(4))
        .toArray()
    else if (id === RECORD.sheet) {
      const [isHidden, holdsCells] = [(data.readUInt8(4) & 3) > 0, data[5] === 0]
      book.sheets.push({ name: stringIn(record, 6, 1), isHidden, holdsCells, part: String(data.readUInt32LE(0)) })
    }
  }
  return book
}
