import { stringifyJson } from './json.ts'
import { slicesOf } from './slices.ts'

/** A larger piece outlives the young generation, and is then freed only by a full collection. */
const ENTRIES_A_PIECE = 50
const CHARACTERS_A_PIECE = 2 ** 15
const MAX_DEPTH = 4

function isLong(value: unknown, depth: number): value is object | string {
  if (typeof value === 'string') return value.length > CHARACTERS_A_PIECE
  if (typeof value !== 'object' || value === null) return false
  if (Array.isArray(value) && value.length > ENTRIES_A_PIECE) return true
  return depth < MAX_DEPTH && Object.values(value).some((each) => isLong(each, depth + 1))
}

/**
 * Yields the text that `stringifyJson` gives for plain data. Long lists and texts come a part at a time, so that the
 * whole text is never in memory.
 */
export function* jsonPieces(value: unknown, indent = 0, depth = 0): Generator<string> {
  const lineAt = (level: number): string => (indent ? `\n${' '.repeat(indent * level)}` : '')
  const whole = (part: unknown): string => stringifyJson(part, indent).replaceAll('\n', lineAt(depth))
  if (!isLong(value, depth)) {
    yield whole(value ?? null)
  } else if (typeof value === 'string') {
    yield '"'
    for (const slice of slicesOf(value, CHARACTERS_A_PIECE)) yield JSON.stringify(slice).slice(1, -1)
    yield '"'
  } else if (Array.isArray(value) && value.length > ENTRIES_A_PIECE) {
    for (let from = 0; from < value.length; from += ENTRIES_A_PIECE) {
      const entries = whole(value.slice(from, from + ENTRIES_A_PIECE)).slice(1, -1 - lineAt(depth).length)
      yield (from === 0 ? '[' : ',') + entries
    }
    yield `${lineAt(depth)}]`
  } else {
    const isList = Array.isArray(value)
    const entries = Object.entries(value).filter(([, each]) => isList || each !== undefined)
    yield isList ? '[' : '{'
    for (const [index, [key, each]] of entries.entries()) {
      const name = isList ? '' : `${JSON.stringify(key)}:${indent ? ' ' : ''}`
      yield `${index > 0 ? ',' : ''}${lineAt(depth + 1)}${name}`
      yield* jsonPieces(each, indent, depth + 1)
    }
    yield lineAt(depth) + (isList ? ']' : '}')
  }
}
