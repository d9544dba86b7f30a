// Turns the positioned pieces of a PDF page into lines. The pieces keep the order in which they are drawn, which is the
// order of reading also where a page has columns.

export interface Piece {
  str: string
  dir: string
  fontName: string
  width: number
  height: number
  transform: number[]
  hasEOL: boolean
}

/** A line's pieces that stand close together, such as one cell of a table. */
interface Cell {
  x: number
  end: number
  text: string
}

interface Line {
  y: number
  size: number
  isPlain: boolean
  cells: Cell[]
}

/** The width of a character in the text, in points. It is narrow, so that a cell's text ends before the next column. */
const CHARACTER = 4
const MAX_INDENT = 400

/** Measures along and across the direction of writing, so that a page on its side reads like any other. */
export function placeOf([a = 1, b = 0, , , x = 0, y = 0]: number[]): { x: number; y: number } {
  const scale = Math.hypot(a, b) || 1
  return { x: (x * a + y * b) / scale, y: (y * a - x * b) / scale }
}

/** Some programs draw the words of a right-to-left line from left to right. This puts them in the order of reading. */
function inReadingOrder(line: Piece[]): Piece[] {
  const xOf = ({ transform }: Piece): number => placeOf(transform).x
  const written = line.filter(({ str }) => str.trim())
  const turned = written.filter(({ dir }) => dir === 'rtl')
  const lengthOf = (some: Piece[]): number => some.reduce((sum, { str }) => sum + str.length, 0)
  const rising = turned.filter((piece, at) => xOf(piece) > xOf(turned[at - 1] ?? piece)).length
  if (2 * rising < turned.length || 2 * lengthOf(turned) < lengthOf(written)) return line
  // Neighbouring pieces of Latin letters or digits still run from left to right.
  const runs: Piece[][] = []
  const isLatin = (piece?: Piece): boolean => piece?.dir === 'ltr' && /[\p{L}\d]/u.test(piece.str)
  for (const piece of written.sort((a, b) => xOf(a) - xOf(b))) {
    if (isLatin(piece) && isLatin(runs.at(-1)?.[0])) runs.at(-1)?.push(piece)
    else runs.push([piece])
  }
  const ordered = runs.reverse().flat()
  return ordered.map((piece, at) => ({ ...piece, dir: 'rtl', hasEOL: at === ordered.length - 1 }))
}

function withRightToLeftLines(pieces: Piece[]): Piece[] {
  if (!pieces.some(({ dir }) => dir === 'rtl')) return pieces
  const lines: Piece[][] = []
  let y = Number.NaN
  for (const piece of pieces) {
    const own = placeOf(piece.transform).y
    if (lines.length === 0 || (piece.str.trim() && !(Math.abs(own - y) <= piece.height / 2))) {
      lines.push([])
      y = own
    }
    lines.at(-1)?.push(piece)
  }
  return lines.flatMap(inReadingOrder)
}

function linesOf(pieces: Piece[]): Line[] {
  const lines: Line[] = []
  let isEnded = true
  let space = ''
  let lastX = 0
  for (const { str, dir, width, height, transform, hasEOL } of pieces) {
    const { x, y } = placeOf(transform)
    let line = lines.at(-1)
    if (str.trim() === '') space ||= str && ' '
    else {
      const isPlain = dir !== 'ltr'
      if (!line || (isEnded && (isPlain || Math.abs(y - line.y) > line.size / 2))) {
        line = { y, size: height, isPlain, cells: [] }
        lines.push(line)
      }
      line.isPlain ||= isPlain
      const last = line.cells.at(-1)
      const gap = x - (last?.end ?? 0)
      if (last && (line.isPlain || Math.abs(gap) < line.size)) {
        const isRaised = !line.isPlain && height < line.size * 0.85 && y - line.y > line.size / 5
        // In right-to-left text, a piece may continue the one before on either side.
        const isApart = line.isPlain && Math.min(Math.abs(gap), Math.abs(lastX - x - width)) > line.size / 6
        last.text += (space || (isEnded || isApart ? ' ' : '')) + (isRaised && /\d/.test(str) ? `^${str}` : str)
        last.end = x + width
      } else line.cells.push({ x, end: x + width, text: str })
      if (height > line.size) Object.assign(line, { y, size: height })
      ;[isEnded, space, lastX] = [false, '', x]
    }
    isEnded ||= hasEOL
  }
  return lines
}

/** Some programs draw a table a column at a time, or a form's blanks before its values. Those join their rows. */
function joinRows(lines: Line[]): Line[] {
  const rows = new Map<number, Line>()
  const isShort = ({ cells, isPlain }: Line): boolean => !isPlain && cells.every(({ text }) => text.length <= 25)
  return lines.filter((line) => {
    const row = rows.get(Math.round(line.y))
    const isBeside = (cell: Cell): boolean => row?.cells.every(({ x, end }) => cell.x > end || cell.end < x) ?? false
    if (row && !row.isPlain && isShort(line) && /\d/.test(line.cells[0]?.text ?? '') && line.cells.every(isBeside)) {
      row.cells.push(...line.cells)
      return false
    }
    rows.set(Math.round(line.y), line)
    return true
  })
}

/** Where a line or its neighbours have gaps, each cell is indented to its place, so that an empty one shows. */
export function layOut(pieces: Piece[]): string {
  const lines = joinRows(linesOf(withRightToLeftLines(pieces)))
  const left = lines.reduce((least, { cells }) => Math.min(least, cells[0]?.x ?? least), Number.POSITIVE_INFINITY)
  const texts = lines.map(({ cells, isPlain }, index) => {
    const inTable = !isPlain && lines.slice(Math.max(index - 1, 0), index + 2).some((line) => line.cells.length > 1)
    let text = ''
    for (const cell of cells.sort((a, b) => a.x - b.x)) {
      const column = inTable ? Math.min(Math.round((cell.x - left) / CHARACTER), MAX_INDENT) : 0
      text = (text && `${text}  `).padEnd(column) + cell.text
    }
    return text
  })
  return texts.join('\n')
}
