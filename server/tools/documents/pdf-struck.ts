// A PDF does not say that words are struck out: it only draws a line through them.
import { type Piece, placeOf } from './pdf-layout.ts'
import type { Point, Rule } from './pdf-rules.ts'

/** A line through words lies between these heights above their baseline, as shares of their size. */
const [LOWEST, HIGHEST] = [0.15, 0.55]
/** In points. */
const BAND = 4
const MAX_BANDS = 20

/** Gives a point's place along the piece from its start, and its height above the baseline as a share of the size. */
function within({ transform, height }: Piece, [x, y]: Point): { along: number; above: number } {
  const [a = 1, b = 0, c = 0, d = 1, left = 0, base = 0] = transform
  const place = placeOf([a, b, c, d, x - left, y - base])
  return { along: place.x, above: place.y / height }
}

/** An underline lies at the baseline or below, and a table's rule clear of the letters. */
function crosses(rule: Rule, piece: Piece): boolean {
  const one = within(piece, rule[0])
  if (!(one.above > LOWEST && one.above < HIGHEST)) return false
  const other = within(piece, rule[1])
  const overlap =
    Math.min(Math.max(one.along, other.along), piece.width) - Math.max(Math.min(one.along, other.along), 0)
  return Math.abs(one.above - other.above) < 0.1 && overlap > piece.height / 5
}

/** A chart's grid may run behind a label, but it does not begin and end with the text. */
function endsAtText(rule: Rule, crossed: Piece[]): boolean {
  return rule.every((end) =>
    crossed.some((piece) => Math.abs(within(piece, end).along - piece.width / 2) < piece.width / 2 + piece.height),
  )
}

/** Gives each piece that is struck out, with the lines through it. */
export function findStruck(pieces: Piece[], rules: Rule[]): Map<Piece, Rule[]> {
  const struck = new Map<Piece, Rule[]>()
  if (rules.length === 0) return struck
  // Most text is level, and only a line at its height can cross it. A page may have thousands of both.
  const byHeight = new Map<number | undefined, Piece[]>()
  for (const piece of pieces) {
    if (!piece.str.trim()) continue
    const [a = 1, b = 0, , , , base = 0] = piece.transform
    const [from, to] = [Math.floor((base + piece.height * LOWEST) / BAND), (base + piece.height * HIGHEST) / BAND]
    if (a <= 0 || b !== 0 || !(to - from < MAX_BANDS)) append(byHeight, undefined, piece)
    else for (let band = 0; band <= to - from; band++) append(byHeight, from + band, piece)
  }
  for (const rule of rules) {
    const crossed = [Math.floor(rule[0][1] / BAND), undefined].flatMap(
      (band) => byHeight.get(band)?.filter((piece) => crosses(rule, piece)) ?? [],
    )
    if (endsAtText(rule, crossed)) for (const piece of crossed) append(struck, piece, rule)
  }
  return struck
}

function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key)
  if (list) list.push(value)
  else lists.set(key, [value])
}

/** Puts `~~` around the struck words. `letters` has the middle of each letter on the page. */
export function withMarks(piece: Piece, rules: Rule[], letters: Point[]): string {
  const spans = rules.map((rule) => rule.map((end) => within(piece, end).along).sort((a, b) => a - b))
  const places = letters
    .map((letter) => within(piece, letter))
    .filter(({ along, above }) => along > 0 && along < piece.width && above > -0.2 && above < 0.8)
    .map(({ along }) => along)
    .sort((a, b) => (piece.dir === 'rtl' ? b - a : a - b))
  // The two libraries may count a ligature differently, so letters are paired by their share of the piece.
  const total = piece.str.match(/\S/gu)?.length ?? 0
  let index = 0
  const marked = piece.str.replace(/\S/gu, (letter) => {
    const place = places[Math.floor(((index++ + 0.5) * places.length) / total)] ?? piece.width / 2
    return spans.some(([from = 0, to = 0]) => place > from && place < to) ? `~~${letter}~~` : letter
  })
  return joinMarks(marked)
}

export function joinMarks(text: string): string {
  return text.replace(/~~( ?)~~/g, '$1')
}
