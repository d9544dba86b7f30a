import { giveWay } from '../../../system/give-way.ts'
import { columnOf } from '../../documents/workbook.ts'
import { ROWS_AT_ONCE } from './indexed.ts'
import type { Row } from './sheet.ts'
import { prefixIn, type Segment, segmentOf } from './xlsx-package.ts'

const ROWS_PER_SEGMENT = 64
const ROW = /<(\w+:)?row\b[^>]*?(?:\/>|>.*?<\/\1row>)/gs
const CELL = /<(\w+:)?c\b[^>]*?(?:\/>|>.*?<\/\1c>)/gs
export const FORMULA = /<(\w+:)?f[\s/>]/

export interface SheetRow extends Row {
  /** Row 1 is the first. */
  number: number
  xml: string
}

export function attributeOf(xml: string, name: string): string | undefined {
  return new RegExp(`^<[^>]*?\\s${name}=["']([^"']*)`).exec(xml)?.[1]
}

/** The XML of a row's cells, by column from 0. */
export function cellsIn(row: SheetRow | undefined): string[] {
  const cells: string[] = []
  for (const xml of row?.xml.match(CELL) ?? [])
    cells[(columnOf(attributeOf(xml, 'r') ?? '') || cells.length + 1) - 1] = xml
  return cells
}

/** A sheet's XML as rows, of which only those that changed are packed again. */
export class SheetXml {
  readonly prefix: string
  /** These are by number, with gaps. */
  readonly rows: (SheetRow | undefined)[] = []
  private head: string
  private tail: string
  private ends?: [Segment, Segment]
  private readonly segments: (Segment | undefined)[] = []
  isChanged = false

  private constructor(prefix: string, head: string, tail: string) {
    this.prefix = prefix
    // The stated size is optional, and keeping it right would change the start of the part with every new row.
    this.head = head.replace(/<(\w+:)?dimension\b[^>]*?(\/>|>\s*<\/\1dimension>)/, '')
    this.tail = tail
  }

  static async read(part: string): Promise<SheetXml> {
    const prefix = prefixIn(part)
    const [open, close] = [`<${prefix}sheetData>`, `</${prefix}sheetData>`]
    const xml = part.includes(open) ? part : part.replace(/<(\w+:)?sheetData\s*\/>/, open + close)
    const [start, end] = [xml.indexOf(open) + open.length, xml.lastIndexOf(close)]
    if (start < open.length || end < 0) throw new Error('a sheet has no list of rows.')
    const sheet = new SheetXml(prefix, xml.slice(0, start), xml.slice(end))
    let [number, count] = [0, 0]
    for (const [text] of xml.slice(start, end).matchAll(ROW)) {
      if (count++ % ROWS_AT_ONCE === 0) await giveWay()
      const stated = attributeOf(text, 'r')
      number = Number(stated ?? number + 1)
      sheet.rows[number] = { number, cells: [], xml: stated ? text : text.replace('row', `row r="${number}"`) }
    }
    return sheet
  }

  /** Whether anything on the sheet names cells by their address, so that rows must stay where they are. */
  hasAnchors(): boolean {
    const anchors = /<(\w+:)?(mergeCell|hyperlink|legacyDrawing)\b/
    return anchors.test(this.tail) || this.rows.some((row) => row && FORMULA.test(row.xml))
  }

  editEnds(change: (xml: string) => string): void {
    ;[this.head, this.tail, this.ends, this.isChanged] = [change(this.head), change(this.tail), undefined, true]
  }

  put(number: number, row: SheetRow | undefined): void {
    if (row && row.number !== number) {
      row.xml = row.xml.replace(/(<(?:\w+:)?(?:row|c)\b[^>]*?\sr=["'][A-Z]*)\d+/g, (_, start) => start + number)
      row.number = number
    }
    this.rows[number] = row
    this.segments[Math.floor(number / ROWS_PER_SEGMENT)] = undefined
    this.isChanged = true
  }

  /** Gives a row other cells, and keeps its height and its other settings. */
  setCells(number: number, cells: string[]): SheetRow {
    const row = this.rows[number] ?? { number, cells: [], xml: `<${this.prefix}row r="${number}">` }
    const start = row.xml.slice(0, row.xml.indexOf('>')).replace(/\sspans="[^"]*"|\/$/g, '')
    row.xml = `${start}>${cells.join('')}</${this.prefix}row>`
    this.put(number, row)
    return row
  }

  async pack(): Promise<Segment[]> {
    this.ends ??= [segmentOf(this.head), segmentOf(this.tail)]
    const body: Segment[] = []
    for (let index = 0; index * ROWS_PER_SEGMENT < this.rows.length; index++) {
      let segment = this.segments[index]
      if (!segment) {
        await giveWay()
        const rows = this.rows.slice(index * ROWS_PER_SEGMENT, (index + 1) * ROWS_PER_SEGMENT)
        segment = segmentOf(rows.reduce((xml, row) => xml + (row?.xml ?? ''), ''))
        this.segments[index] = segment
      }
      body.push(segment)
    }
    this.isChanged = false
    return [this.ends[0], ...body, this.ends[1]]
  }
}
