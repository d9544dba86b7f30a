import { format, getFormatDateInfo, isDateFormat, isPercentFormat } from 'numfmt'
import type { Archive, TagVisitor, Visitor } from './archive.ts'

export const DAYS_FROM_1900_TO_1904 = 1462

/** The formats that a file names only by number (ECMA-376, 18.8.30), as far as they change what a value means. */
const BUILT_IN: Record<string, number[]> = {
  '0%': [9, 10],
  'yyyy-mm-dd': [14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58],
  'hh:mm': [18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 55, 56],
  '[h]:mm': [46],
  '@': [49],
}

type Show = (value: number) => string

export interface Style {
  /** A `shown` number means only what its format makes of it, such as a time or a code with leading zeros. */
  kind: 'number' | 'date' | 'shown' | 'text'
  show: Show
  /** The currency or unit that only the format shows. */
  unit?: string
  isStruck?: boolean
}

export interface SheetEntry {
  name: string
  isHidden: boolean
  /** A sheet can also be one large chart. */
  holdsCells: boolean
  part?: string
}

export interface Workbook {
  sheets: SheetEntry[]
  strings: string[]
  styles: Style[]
  /** The days to add to a date's number, in a workbook that counts from 1904. */
  epoch: number
}

export interface SheetSink {
  /** Cells come row by row. */
  cell(cell: Cell): void
  /** A hidden row is named before its cells come. */
  hiddenRow?(row: number): void
  note?(text: string): void
}

/** A workbook of any format. */
export interface CellBook extends Workbook {
  read(sheet: SheetEntry, sink: SheetSink): void | Promise<void>
}

export async function openWorkbook(archive: Archive, main: string, withMarks = false): Promise<Workbook> {
  const relations = await archive.relations(main)
  const workbook: Workbook = { sheets: [], strings: [], styles: [], epoch: 0 }
  await archive.visit(main, {
    open(tag, attribute) {
      if (tag === 'workbookPr' && /^(1|true)$/.test(attribute('date1904') ?? ''))
        workbook.epoch = DAYS_FROM_1900_TO_1904
      if (tag !== 'sheet') return
      const { type, target: part } = relations.find(({ id }) => id === attribute(':id')) ?? {}
      const isHidden = /hidden/i.test(attribute('state') ?? '')
      workbook.sheets.push({ name: attribute('name') ?? '', isHidden, holdsCells: type === 'worksheet', part })
    },
  })
  for (const { type, target } of relations) {
    if (type === 'sharedStrings') await archive.visit(target, stringReader(workbook.strings, withMarks))
    if (type === 'styles') await archive.visit(target, styleReader(workbook.styles, workbook.epoch))
  }
  return workbook
}

/** What changes the meaning of some words in a cell. It is marked for a reader, and not in a table's values. */
export interface Look {
  isStruck?: boolean
  isRaised?: boolean
}

export function marked(text: string, { isStruck, isRaised }: Look = {}): string {
  const shown = isRaised && /\d/.test(text) ? `^${text}` : text
  return isStruck && text.trim() ? `~~${shown}~~` : shown
}

/** Reads the shared strings, or those written in a cell. Phonetic guides are left out. */
function stringReader(strings: string[], withMarks: boolean): TagVisitor {
  let runs = ''
  let look: Look | undefined
  let phonetic = false
  return {
    open(tag, attribute) {
      if (tag === 'rPh') phonetic = true
      else if (tag === 'rPr' && withMarks) look = {}
      else if (look && tag === 'strike') look.isStruck = !/^(0|false)$/.test(attribute('val') ?? '')
      else if (look && tag === 'vertAlign') look.isRaised = attribute('val') === 'superscript'
    },
    close(tag, text) {
      if (tag === 'rPh') phonetic = false
      else if (tag === 't' && !phonetic) runs += look ? marked(text, look) : text
      else if (tag === 'r') look = undefined
      else if (tag === 'si' || tag === 'is') {
        strings.push(runs.replace(/_x([\dA-F]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16))))
        runs = ''
      }
    },
  }
}

/** The built-in formats by their number, to which a file adds its own. */
export function formatCodes(): Map<string, string> {
  return new Map(Object.entries(BUILT_IN).flatMap(([code, ids]) => ids.map((id) => [String(id), code])))
}

export function cellStyleOf(code: string | undefined, epoch: number, isStruck?: boolean): Style {
  return { ...styleOf(code ?? 'General', epoch), unit: code && unitOf(code), isStruck }
}

function styleReader(styles: Style[], epoch: number): Visitor {
  const codes = formatCodes()
  const struckFonts: boolean[] = []
  let inCellStyles = false
  return {
    open(tag, attribute) {
      if (tag === 'numFmt') codes.set(attribute('numFmtId') ?? '', attribute('formatCode') ?? '')
      if (tag === 'cellXfs') inCellStyles = true
      if (tag === 'font') struckFonts.push(false)
      if (tag === 'strike') struckFonts[struckFonts.length - 1] = !/^(0|false)$/.test(attribute('val') ?? '')
      if (tag !== 'xf' || !inCellStyles) return
      styles.push(cellStyleOf(codes.get(attribute('numFmtId') ?? ''), epoch, struckFonts[Number(attribute('fontId'))]))
    },
    close(tag) {
      if (tag === 'cellXfs') inCellStyles = false
    },
  }
}

function unitOf(code: string): string | undefined {
  if (isDateFormat(code)) return undefined
  const [positive = ''] = code.replace(/\[\$-[^\]]*\]/g, '').split(';')
  const currency = /\[\$([^\]-]+)/.exec(positive)?.[1] ?? /[A-Z]{0,2}\p{Sc}/u.exec(positive)?.[0]
  // A comma after the digits divides by a thousand, and the word that follows it, such as "k", is not the value's unit.
  return currency ?? (/[0#],(?![0#])/.test(positive) ? undefined : /"([^"]*\p{L}[^"]*)"/u.exec(positive)?.[1]?.trim())
}

export function styleOf(code: string, epoch: number): Style {
  const show = showAs(code, epoch)
  if (code === '@') return { kind: 'text', show }
  if (isDateFormat(code)) return { kind: getFormatDateInfo(code).type === 'time' ? 'shown' : 'date', show }
  return { kind: /^0{2,}$/.test(code) ? 'shown' : 'number', show }
}

/** Dates come out as ISO 8601 and numbers unrounded, whatever the sheet shows, so that neither can be misread. */
function showAs(code: string, epoch: number): Show {
  if (isPercentFormat(code)) return (value) => `${showNumber(value * 100)}%`
  // A number such as a postcode keeps its leading zeros only in its format.
  if (/^0{2,}$/.test(code)) return (value) => (Number.isInteger(value) ? format(code, value) : showNumber(value))
  if (!isDateFormat(code)) return showNumber
  if (/\[(h+|m+|s+)\]/i.test(code)) return (value) => format('[h]:mm:ss', value)
  const timeOnly = getFormatDateInfo(code).type === 'time'
  return (value) => {
    if (timeOnly && value >= 0 && value < 1) return format('hh:mm:ss', value)
    return format(Number.isInteger(value) ? 'yyyy-mm-dd' : 'yyyy-mm-dd hh:mm:ss', value + epoch)
  }
}

/** Excel keeps 15 digits. What a file holds past them is noise from binary fractions. */
function showNumber(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(15)))
}

export interface Cell {
  row: number
  /** Column A is 1. */
  column: number
  type: string
  style: number
  value?: string
  formula?: string
}

export function cellReader(onCell: (cell: Cell) => void, withMarks = false): TagVisitor {
  const inline: string[] = []
  const strings = stringReader(inline, withMarks)
  let cell: Cell = { row: 0, column: 0, type: 'n', style: 0 }
  let row = 0
  let column = 0
  return {
    open(tag, attribute) {
      // Addresses are optional: without one, a row or a cell follows the one before.
      if (tag === 'row') {
        row = Number(attribute('r') ?? row + 1)
        column = 0
      } else if (tag === 'c') {
        column = columnOf(attribute('r') ?? '') || column + 1
        cell = { row, column, type: attribute('t') ?? 'n', style: Number(attribute('s') ?? 0) }
      } else strings.open(tag, attribute)
    },
    close(tag, text) {
      if (tag === 'v') cell.value = text
      else if (tag === 'f') cell.formula = text
      else if (tag === 'c') onCell(inline.length > 0 ? { ...cell, type: 'str', value: inline.pop() } : cell)
      else strings.close(tag, text)
    },
  }
}

export function isUncalculated({ type, value, formula }: Cell): boolean {
  return formula !== undefined && !value && !(type === 'str' && value === '')
}

export function showCell({ type, style, value, formula }: Cell, { strings, styles }: Workbook): string {
  if (type === 'str' && value !== undefined) return value
  if (!value) return formula === undefined ? '' : `[formula never calculated${formula && `: =${formula}`}]`
  if (type === 'b') return /^(1|true)$/.test(value) ? 'TRUE' : 'FALSE'
  if (type === 'n') return (styles[style]?.show ?? showNumber)(Number(value))
  const text = type === 's' ? strings[Number(value)] : value
  if (text === undefined) throw new Error('a cell names a string that is missing.')
  return text
}

export function columnOf(address: string): number {
  let column = 0
  for (let at = 0; at < 3 && at < address.length; at++) {
    const letter = address.charCodeAt(at) - 64
    if (letter < 1 || letter > 26) break
    column = column * 26 + letter
  }
  return column
}

export function lettersOf(column: number): string {
  return column === 0 ? '' : lettersOf(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26))
}

export function hiddenColumnsNote(first: number, last: number): string {
  return first === last
    ? `[column ${lettersOf(first)} is hidden]`
    : `[columns ${lettersOf(first)} to ${lettersOf(last)} are hidden]`
}
