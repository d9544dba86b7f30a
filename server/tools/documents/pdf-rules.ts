// Finds the thin, straight lines that a PDF page draws. PDF.js calls this with each drawing command as it reads the
// page's text, through a patch in `scripts/build/patches.ts`.
import type { getResolvedPDFJS } from 'unpdf'

/** In points. */
const THICKEST = 4

export type Point = [x: number, y: number]
/** The two ends of a line. */
export type Rule = [Point, Point]

/** It stands among the page's pieces of text. */
export interface RuleItem {
  rule: Rule
}

type Operators = Awaited<ReturnType<typeof getResolvedPDFJS>>['OPS']
type Tracer = (
  operator: number,
  values: number[],
  state: { ctm: ArrayLike<number> & Iterable<number>; lineWidth: number },
  items: RuleItem[],
) => void

export function createRuleTracer(OPS: Operators): Tracer {
  // These are the bounds of the path that is being built.
  let [left, bottom, right, top] = [Infinity, Infinity, -Infinity, -Infinity]

  function add(matrix: ArrayLike<number>, x = 0, y = 0): void {
    const pageX = (matrix[0] ?? 1) * x + (matrix[2] ?? 0) * y + (matrix[4] ?? 0)
    const pageY = (matrix[1] ?? 0) * x + (matrix[3] ?? 1) * y + (matrix[5] ?? 0)
    left = Math.min(left, pageX)
    right = Math.max(right, pageX)
    bottom = Math.min(bottom, pageY)
    top = Math.max(top, pageY)
  }

  function forget(): void {
    left = bottom = Infinity
    right = top = -Infinity
  }

  function paint(stroke: number, items: RuleItem[]): void {
    const [width, height, x, y] = [right - left, top - bottom, (left + right) / 2, (bottom + top) / 2]
    const thickness = Math.min(width, height) + stroke
    if (width >= 0 && thickness <= THICKEST && Math.max(width, height) >= 2 * thickness) {
      const isLevel = width > height
      items.push({ rule: [isLevel ? [left, y] : [x, bottom], isLevel ? [right, y] : [x, top]] })
    }
    forget()
  }

  return (operator, values, state, items) => {
    const { ctm } = state
    if (operator === OPS.setLineWidth) state.lineWidth = values[0] ?? 1
    else if (operator === OPS.rectangle) {
      const [x = 0, y = 0, width = 0, height = 0] = values
      for (const across of [x, x + width]) for (const up of [y, y + height]) add(ctm, across, up)
    } else if (operator >= OPS.moveTo && operator <= OPS.curveTo3) {
      for (let at = 0; at < values.length; at += 2) add(ctm, values[at], values[at + 1])
    } else if (operator === OPS.fill || operator === OPS.eoFill) paint(0, items)
    else if (operator >= OPS.stroke && operator <= OPS.closeEOFillStroke) {
      const [a = 1, b = 0, c = 0, d = 1] = ctm
      paint(state.lineWidth * Math.sqrt(Math.abs(a * d - b * c)), items)
    } else if (operator === OPS.endPath) forget()
  }
}
