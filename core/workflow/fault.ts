import { closest, distance } from 'fastest-levenshtein'

export type KeyPath = (string | number)[]

/** Something wrong in a workflow file. `path` leads to the key at fault, from the workflow's root. */
export interface Fault {
  path: KeyPath
  message: string
  line?: number
}

export function describeFaults(file: string, faults: readonly Fault[]): string {
  const shown = faults.slice(0, 20).map(({ line, message }) => `${file}${line ? `, line ${line}` : ''}: ${message}`)
  if (faults.length > shown.length) shown.push(`…and ${faults.length - shown.length} more.`)
  return shown.join('\n')
}

export function noSuchStep(id: string, known: Iterable<string>): string {
  return `There is no step "${id}".${suggest(id, [...known])}`
}

/** A sentence, with its leading space, that offers the known word nearest to a wrong one. */
export function suggest(word: string, known: readonly string[]): string {
  if (known.length === 0) return ''
  const start = word.slice(0, 80)
  const nearest = closest(start, known)
  return distance(start, nearest) <= Math.max(2, start.length / 2)
    ? ` Did you mean "${nearest}"?`
    : ` The nearest is "${nearest}".`
}
