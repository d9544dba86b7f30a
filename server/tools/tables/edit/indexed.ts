import { entry } from '#core/collections/maps.ts'
import { stringifyJson } from '#core/text/json.ts'
import { giveWay } from '../../../system/give-way.ts'
import type { Cell, Row, Sheet } from './sheet.ts'

export const ROWS_AT_ONCE = 500

/** Cells are compared as this text, so that 7 is "7" and a date is the same with or without its T. */
export function textOf(cell: Cell): string {
  if (typeof cell !== 'string') return cell === null || cell === undefined ? '' : stringifyJson(cell)
  const text = cell.trim().replace(/^'(?='*[=+\-@])/, '')
  const [, day, time = '00:00', seconds = ':00'] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?)?$/.exec(text) ?? []
  return day ? `${day} ${time}${seconds}` : text
}

function signatureOf(cells: Cell[], key: number[] | undefined): string {
  const texts = key ? key.map((at) => textOf(cells[at])) : Array.from(cells, textOf)
  return JSON.stringify(texts.slice(0, texts.findLastIndex(Boolean) + 1))
}

interface Index {
  key?: number[]
  rows: Map<string, Row[]>
}

/** Finds a sheet's rows by key or by all their cells. Every change to rows must go through it. */
export class IndexedSheet {
  readonly sheet: Sheet
  private readonly indexes = new Map<string, Index>()

  constructor(sheet: Sheet) {
    this.sheet = sheet
  }

  /** Gives -1 if there is no such column. */
  findColumn(name: string): number {
    const { columns, isCaseSensitive } = this.sheet
    const exact = columns.indexOf(name)
    if (exact >= 0 || isCaseSensitive) return exact
    const loose = (text: string): string => text.replace(/\s+/g, ' ').trim().toLowerCase()
    return columns.findIndex((each) => loose(each) === loose(name))
  }

  /** Builds the index that `find` needs for a key, and gives way meanwhile. Change no row until it has ended. */
  async prepare(key: number[]): Promise<void> {
    if (this.indexes.has(String(key))) return
    const made: Index = { key, rows: new Map() }
    let count = 0
    for (const row of this.sheet.rows()) {
      if (count++ % ROWS_AT_ONCE === 0) await giveWay()
      enter(made, row)
    }
    this.indexes.set(String(key), made)
  }

  find(cells: Cell[], key?: number[]): Row[] {
    const index = entry(this.indexes, String(key), () => {
      const made: Index = { key, rows: new Map() }
      for (const row of this.sheet.rows()) enter(made, row)
      return made
    })
    return [...(index.rows.get(signatureOf(cells, key)) ?? [])]
  }

  add(cells: Cell[]): void {
    const row = this.sheet.add(cells)
    for (const index of this.indexes.values()) enter(index, row)
  }

  update(row: Row, cells: Map<number, Cell>): void {
    for (const index of this.indexes.values()) leave(index, row)
    this.sheet.update(row, cells)
    for (const index of this.indexes.values()) enter(index, row)
  }

  remove(row: Row): void {
    for (const index of this.indexes.values()) leave(index, row)
    this.sheet.remove(row)
  }
}

function enter({ key, rows }: Index, row: Row): void {
  entry(rows, signatureOf(row.cells, key), () => []).push(row)
}

function leave({ key, rows }: Index, row: Row): void {
  const equals = rows.get(signatureOf(row.cells, key)) ?? []
  equals.splice(equals.lastIndexOf(row), 1)
}
