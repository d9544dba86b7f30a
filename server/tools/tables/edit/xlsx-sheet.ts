import { Refusal } from '#core/errors/refusal.ts'
import { PLAIN_NUMBER } from '#core/tables/numbers.ts'
import { stringifyJson } from '#core/text/json.ts'
import { cellReader, lettersOf } from '../../documents/workbook.ts'
import type { JsonValue } from '../../json-value.ts'
import { findHeader, HEADER_SAMPLE, type NumberedRow, namesFrom, widthOf } from '../header.ts'
import { isBlank } from '../table.ts'
import { type OpenWorkbook, rawCellOf } from '../xlsx.ts'
import type { Cell, Row, Sheet } from './sheet.ts'
import type { CellWriter } from './xlsx-cells.ts'
import { type Package, withPrefix } from './xlsx-package.ts'
import { attributeOf, cellsIn, FORMULA, type SheetRow, SheetXml } from './xlsx-rows.ts'

const MAX_SHEET_ROWS = 1_048_576
/** Excel keeps 15 digits of a number. */
const TOO_LONG = 1e15
/** A date in a column of the usual width would show as ####. */
const COLUMN_WIDTHS = '<sheetFormatPr defaultColWidth="20" defaultRowHeight="15"/>'
export const EMPTY_SHEET_BODY = `${COLUMN_WIDTHS}<sheetData/>`

export interface WorkbookEditor {
  name: string
  workbook: OpenWorkbook
  parts: Package
  writeCell: CellWriter
  /** Call this when formulas may have gone. */
  dropCalculationOrder(): void
}

export interface XlsxSheet extends Sheet {
  /** Puts what has changed into the workbook's parts. */
  flush(): Promise<void>
}

/** Gives each row its values, and lists the first rows that hold any. A formula's result is no value of the table's. */
async function readValues({ workbook }: WorkbookEditor, part: string, xml: SheetXml): Promise<NumberedRow[]> {
  const first: NumberedRow[] = []
  const reader = cellReader((cell) => {
    const raw = rawCellOf(cell, workbook)
    const row = xml.rows[cell.row]
    if (!row || isBlank(raw)) return
    if (first.at(-1)?.row !== cell.row && first.length < HEADER_SAMPLE) first.push({ row: cell.row, cells: [] })
    const sampled = first.at(-1)
    if (sampled?.row === cell.row) sampled.cells[cell.column - 1] = raw
    if (cell.formula === undefined) row.cells[cell.column - 1] = typeof raw === 'object' ? raw?.text : raw
  })
  if (workbook.archive.has(part)) await workbook.archive.visit(part, reader)
  return first
}

export async function openSheet(editor: WorkbookEditor, part: string): Promise<XlsxSheet> {
  const { name, workbook, parts, writeCell } = editor
  const xml = await SheetXml.read(await parts.longText(part))
  const first = await readValues(editor, part, xml)
  const header = first[findHeader(first)]
  const columns = namesFrom(header?.cells ?? [], widthOf(header?.cells ?? []))
  let headerRow = header?.row ?? 1
  const rows = new Set(xml.rows.slice(headerRow + 1).filter((row) => row?.cells.length) as SheetRow[])
  let lastRow = [...rows].at(-1)?.number ?? headerRow
  const removed = new Set<SheetRow>()
  /** These are the ranges that Excel's Format as Table makes, where they start at the header. */
  let tables = (await workbook.archive.relations(part)).flatMap(({ type, target }) => (type === 'table' ? target : []))
  const ownTables = (): string[] =>
    tables.filter((table) => Number(/\sref="[A-Z]+(\d+)/.exec(parts.text(table))?.[1]) === headerRow)
  const hasTotals = ownTables().some((table) => /totalsRowCount="[1-9]/.test(parts.text(table)))
  const stylesIn = (number: number): number[] =>
    cellsIn(xml.rows[number]).map((cell) => Number(attributeOf(cell, 's') ?? 0))
  /** A new row looks like the last one. */
  const looks = lastRow > headerRow ? stylesIn(lastRow) : []
  const isNumeric = lastRow > headerRow ? (xml.rows[lastRow]?.cells ?? []).map((cell) => typeof cell === 'number') : []

  function write(number: number, values: Map<number, Cell>, styles: number[]): SheetRow {
    const cells = cellsIn(xml.rows[number])
    for (const [at, value] of values) {
      const [address, old] = [`${lettersOf(at + 1)}${number}`, cells[at]]
      if (old && FORMULA.test(old)) {
        if (value === null || value === undefined) continue
        throw new Refusal(`${name}: ${address} holds a formula, which write_table does not overwrite.`)
      }
      const style = old === undefined ? styles[at] : attributeOf(old, 's')
      cells[at] = withPrefix(xml.prefix, writeCell(address, value, Number(style ?? 0)))
    }
    const row = xml.setCells(number, cells)
    for (const [at, value] of values) row.cells[at] = value
    return row
  }

  /** The rows below move up, unless that would part them from a formula, a link or a note. */
  function closeGaps(): void {
    if (hasTotals || xml.hasAnchors()) {
      for (const row of removed) write(row.number, new Map(Array.from(row.cells.keys(), (at) => [at, null])), [])
    } else {
      let next = headerRow + 1
      for (const [offset, row] of xml.rows.slice(next).entries()) {
        if (row && removed.has(row)) continue
        if (next !== headerRow + 1 + offset) xml.put(next, row)
        next++
      }
      for (let number = next; number < xml.rows.length; number++) xml.put(number, undefined)
      xml.rows.length = next
    }
    removed.clear()
    lastRow = xml.rows.findLast((row) => row && rows.has(row))?.number ?? headerRow
  }

  function cellFor(value: JsonValue, column: number): Cell {
    if (typeof value === 'number')
      return Math.abs(value) >= TOO_LONG && Number.isSafeInteger(value) ? `${value}` : value
    if (typeof value === 'string') return isNumeric[column] && PLAIN_NUMBER.test(value) ? Number(value) : value || null
    return value === null || typeof value === 'boolean' ? value : stringifyJson(value)
  }

  return {
    columns,
    rows: () => rows,
    cellFor,
    addColumn(heading) {
      const at = columns.push(heading) - 1
      write(headerRow, new Map([[at, heading]]), [0, ...stylesIn(headerRow)])
    },
    removeLastColumn() {
      columns.pop()
      xml.setCells(headerRow, cellsIn(xml.rows[headerRow]).toSpliced(columns.length, 1))
    },
    add(cells) {
      if (hasTotals)
        throw new Refusal(`The table in ${name} has a Total Row. Turn that off, so that rows can be added.`)
      if (removed.size > 0) closeGaps()
      if (lastRow === MAX_SHEET_ROWS) throw new Refusal(`The sheet in ${name} is full.`)
      const row = write(++lastRow, new Map(Array.from(columns.keys(), (at) => [at, cells[at]])), looks)
      rows.add(row)
      return row
    },
    update: (row: Row, cells) => write((row as SheetRow).number, cells, looks),
    remove(row) {
      rows.delete(row as SheetRow)
      removed.add(row as SheetRow)
    },
    clear(next) {
      // A header that fits the new rows stays, with its look and all that is above it.
      const named = columns.filter((_, at) => !isBlank(header?.cells[at]))
      const keepsHeader =
        !hasTotals && named.length > 0 && (next.length === 0 || named.every((each) => next.includes(each)))
      const from = keepsHeader ? headerRow + 1 : 1
      for (let number = from; number < xml.rows.length; number++) xml.put(number, undefined)
      xml.rows.length = from
      rows.clear()
      editor.dropCalculationOrder()
      const gone = keepsHeader ? 'hyperlinks' : 'hyperlinks|mergeCells|autoFilter|tableParts'
      xml.editEnds((end) => end.replace(new RegExp(`<((?:\\w+:)?(?:${gone}))\\b[^>]*?(?:/>|>.*?</\\1>)`, 'gs'), ''))
      if (!keepsHeader) {
        for (const table of tables) parts.delete(part, table)
        for (const list of [columns, looks, isNumeric]) list.length = 0
        ;[tables, headerRow] = [[], 1]
      }
      lastRow = headerRow
    },
    async flush() {
      if (removed.size > 0) closeGaps()
      if (!xml.isChanged) return
      parts.set(part, await xml.pack())
      const end = Math.max(lastRow, headerRow + 1)
      for (const table of hasTotals ? [] : ownTables()) {
        parts.edit(table, (text) => text.replace(/(\sref="[A-Z]+\d+:[A-Z]+)\d+/g, (_, start) => start + end))
      }
    },
  }
}
