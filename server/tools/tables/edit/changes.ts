// Appends and upserts as changes to rows, which can be taken out again whatever else has happened to the file.

import { Refusal } from '#core/errors/refusal.ts'
import { count } from '#core/text/format.ts'
import { giveWay } from '../../../system/give-way.ts'
import { MAX_COLUMNS } from '../grid.ts'
import type { RowWrite } from '../job.ts'
import type { TableRow } from '../table.ts'
import { type IndexedSheet, ROWS_AT_ONCE, textOf } from './indexed.ts'
import type { Cell } from './sheet.ts'

type NamedCells = Record<string, Cell>

/** A new row has only `after`, and a removed one only `before`. An update has the key and the cells that it changed. */
interface RowChange {
  before?: NamedCells
  after?: NamedCells
}

/** What one write did to one sheet. */
export interface RowRecord {
  sheet?: string
  key?: string[]
  /** The columns that it added. */
  columns: string[]
  changes: RowChange[]
}

function columnFor(table: IndexedSheet, name: string, record: RowRecord): number {
  const found = table.findColumn(name)
  if (found >= 0) return found
  if (name.trim() === '') throw new Refusal('A column needs a name.')
  if (table.sheet.columns.length >= MAX_COLUMNS)
    throw new Refusal(`A table has at most ${count(MAX_COLUMNS, 'column')}.`)
  table.sheet.addColumn(name)
  record.columns.push(name)
  return table.sheet.columns.length - 1
}

function named({ sheet }: IndexedSheet, cells: Cell[], indexes: Iterable<number>): NamedCells {
  return Object.fromEntries(Array.from(indexes, (at) => [sheet.columns[at], cells[at] ?? null]))
}

function filled(cells: Cell[]): number[] {
  return [...cells.keys()].filter((at) => textOf(cells[at]) !== '')
}

function upsert(table: IndexedSheet, cells: Cell[], key: number[], changes: RowChange[]): boolean {
  const rows = table.find(cells, key)
  for (const row of rows) {
    const differs = (at: number): boolean => cells[at] !== undefined && textOf(cells[at]) !== textOf(row.cells[at])
    const changed = [...cells.keys()].filter(differs)
    if (changed.length === 0) continue
    changes.push({
      before: named(table, row.cells, [...key, ...changed]),
      after: named(table, cells, [...key, ...changed]),
    })
    table.update(row, new Map(changed.map((at) => [at, cells[at]])))
  }
  return rows.length > 0
}

export function columnsOf(rows: TableRow[]): string[] {
  return [...new Set(rows.flatMap((row) => Object.keys(row)))]
}

export async function writeRows(table: IndexedSheet, { rows, key, sheet }: RowWrite): Promise<RowRecord> {
  const record: RowRecord = { sheet, key, columns: [], changes: [] }
  // Asking for the rows parses a text file in one go, so that starts in a fresh turn.
  if (key) await giveWay()
  if (key && table.sheet.rows().size > 0) {
    const unknown = key.find((name) => table.findColumn(name) < 0)
    if (unknown) throw new Refusal(`The table has no column "${unknown}". It has: ${table.sheet.columns.join(', ')}.`)
  }
  const indexes = new Map(columnsOf(rows).map((name) => [name, columnFor(table, name, record)]))
  const keyAt = key?.map((name) => table.findColumn(name))
  if (keyAt) await table.prepare(keyAt)
  for (const [number, row] of rows.entries()) {
    if (number % ROWS_AT_ONCE === ROWS_AT_ONCE - 1) await giveWay()
    const cells: Cell[] = []
    for (const [name, value] of Object.entries(row)) {
      const at = indexes.get(name) ?? 0
      if (cells[at] !== undefined) throw new Refusal(`Row ${number + 1} gives "${table.sheet.columns[at]}" twice.`)
      cells[at] = table.sheet.cellFor(value ?? null, at)
    }
    if (keyAt?.every((at) => textOf(cells[at]) === ''))
      throw new Refusal(`Row ${number + 1} has no ${key?.join(' or ')}.`)
    const used = filled(cells)
    if (used.length === 0 || (keyAt && upsert(table, cells, keyAt, record.changes))) continue
    record.changes.push({ after: named(table, cells, used) })
    table.add(cells)
  }
  return record
}

/** Gives undefined if one of the columns has gone. */
function cellsOf(table: IndexedSheet, values: NamedCells): Cell[] | undefined {
  const cells: Cell[] = []
  for (const [name, cell] of Object.entries(values)) {
    if (table.findColumn(name) < 0) return undefined
    cells[table.findColumn(name)] = cell
  }
  return cells
}

/** Gives false if the row is no longer as the change left it. */
function revert(table: IndexedSheet, { before, after }: RowChange, undone: RowRecord): boolean {
  if (!after) {
    for (const name of Object.keys(before ?? {})) columnFor(table, name, undone)
    table.add(cellsOf(table, before ?? {}) ?? [])
    return true
  }
  const [now, old] = [cellsOf(table, after), before && cellsOf(table, before)]
  const key = before && undone.key?.map((name) => table.findColumn(name))
  const row =
    now && table.find(now, key).findLast(({ cells }) => now.every((cell, at) => textOf(cell) === textOf(cells[at])))
  if (!row) return false
  if (old) table.update(row, new Map(old.flatMap((cell, at) => (key?.includes(at) ? [] : [[at, cell]]))))
  else table.remove(row)
  return true
}

/** Takes a write's changes out, and gives the record of that with the number of rows that it could not find. */
export function revertRows(table: IndexedSheet, record: RowRecord): { undone: RowRecord; missing: number } {
  // A JSON Lines file knows its columns only once its rows have been read.
  table.sheet.rows()
  const undone: RowRecord = { sheet: record.sheet, key: record.key, columns: [], changes: [] }
  for (const change of record.changes.toReversed()) {
    if (revert(table, change, undone)) undone.changes.push({ before: change.after, after: change.before })
  }
  return { undone, missing: record.changes.length - undone.changes.length }
}

/** Removes the columns that a write added, as far as they are last and empty. */
export function removeColumns({ sheet }: IndexedSheet, added: string[]): void {
  for (const name of sheet.isCaseSensitive ? [] : added.toReversed()) {
    const at = sheet.columns.length - 1
    if (sheet.columns[at] !== name || [...sheet.rows()].some(({ cells }) => textOf(cells[at]) !== '')) return
    sheet.removeLastColumn()
  }
}
