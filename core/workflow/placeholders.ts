import { asText, clip, count, listOf } from '../text/format.ts'
import { escapeRegExp } from '../text/regexp.ts'
import type { KeyPath } from './fault.ts'
import { formatPath, parsePath, readPath, SEGMENT, WORD, whyRuledOut } from './value-path.ts'

/** These names serve placeholders, `if` and code. */
export const ROOT_NAMES: readonly string[] = ['steps', 'item', 'inputs', 'message', 'run', 'date', 'trigger']

const NAME = `run|date|message|inputs\\.${WORD}|(?:item|trigger)(?:${SEGMENT})*|steps(?:${SEGMENT})+`
/** After a dollar sign, the braces belong to another language, such as that of GitHub Actions. */
const PLACEHOLDER = new RegExp(`(?<!\\$)\\{\\{ *(${NAME}) *\\}\\}`, 'gu')
const SOLE_PLACEHOLDER = new RegExp(`^${PLACEHOLDER.source}$`, 'u')

export const TO_KEEP_A_ROW =
  'To use the row or entry that it began as, start the chain with a code step that has the forEach and does "return item", and write {{steps.THAT_STEP.FIELD}}.'

/** One entry of a `forEach`. A file's value is its path, and it also has a `name` and a `stem`. */
export interface Item {
  value: unknown
  fields?: Record<string, string>
  /** If it continues an item of an earlier `forEach`, this is that item as the first step had it. */
  origin?: Item
  /** If it comes from a list inside the result of an earlier item, this is that item's index. */
  within?: number
}

/** The item for a file, by its path from the working folder. */
export function fileItem(path: string): Item {
  const name = path.slice(path.lastIndexOf('/') + 1)
  const dot = name.lastIndexOf('.')
  return { value: path, fields: { path, name, stem: dot > 0 ? name.slice(0, dot) : name } }
}

export interface NamedValue {
  /** This is undefined for a step that was skipped, and for the trigger of a run that was started by hand. */
  value: unknown
  /** It may hold outside content. */
  outside?: boolean
  /** The JSON Schema that it is known to fit. */
  schema?: unknown
}

/** Before a run has begun, `message`, `trigger` and `steps` are missing, and their placeholders stay as they are. */
export interface Values {
  run: string
  date: string
  inputs: Record<string, string>
  item?: Item
  message?: NamedValue
  trigger?: NamedValue
  /** Gives undefined unless the step is upstream. */
  steps?(id: string): NamedValue | undefined
}

/** The placeholders in a text, without their braces. */
export function placeholdersIn(text: string): string[] {
  return text.includes('{{') ? Array.from(text.matchAll(PLACEHOLDER), (match) => match[1] ?? '') : []
}

export function isItemPlaceholder(name: string): boolean {
  return /^item(?:$|[.[])/.test(name)
}

export function hasItem(text: string): boolean {
  return placeholdersIn(text).some(isItemPlaceholder)
}

/** The keys of a placeholder's path, starting with its root name. */
export function keysOf(name: string): KeyPath {
  return parsePath(name) ?? []
}

/** The placeholder's name, if the text is exactly one placeholder. */
export function soleNameIn(text: string): string | undefined {
  return SOLE_PLACEHOLDER.exec(text)?.[1]
}

/** An item that began as a file keeps the file's fields, except where its own value has one of that name. */
function holderOf({ value, fields, origin }: Item, [key]: KeyPath): unknown {
  if (key === undefined) return value
  const inherited = origin?.fields && readPath(value, [key]) === undefined && Object.hasOwn(origin.fields, key)
  return inherited ? origin.fields : (fields ?? value)
}

/** Gives the value that a path starts from, and the keys that lead on from there. */
function startOf([root, ...keys]: KeyPath, values: Values): [NamedValue | undefined, KeyPath] {
  if (root === 'steps') return [values.steps?.(String(keys[0])), keys.slice(1)]
  if (root === 'trigger' || root === 'message') return [values[root], keys]
  if (root === 'item') return [{ value: values.item && holderOf(values.item, keys) }, keys]
  return [{ value: values[root as 'run'] }, keys]
}

/** Says where a path stops leading anywhere, and what is there instead. */
function whereItEnds(name: string, start: unknown, keys: KeyPath): string {
  const all = keysOf(name)
  if (start === undefined && all[0] === 'trigger') return ' No trigger started this run. Try it with --trigger FILE.'
  if (start === undefined) return all[0] === 'steps' ? ` The step "${all[1]}" did not run.` : ''
  const depth = keys.findIndex((_, index) => readPath(start, keys.slice(0, index + 1)) === undefined)
  const [found, path] = [readPath(start, keys.slice(0, depth)), formatPath(all.slice(0, depth - keys.length))]
  if (Array.isArray(found)) return ` ${path} is a list of ${count(found.length, 'value')}.`
  if (typeof found === 'string') return ` ${path} is text.`
  if (typeof found !== 'object' || found === null) return ` ${path} is ${found}.`
  return ` ${path} has ${clip(listOf(Object.keys(found)), 200) || 'no fields'}.`
}

/** Gives the value that a placeholder names, and throws if its path leads nowhere. */
export function requireValue(name: string, values: Values): unknown {
  const [start, keys] = startOf(keysOf(name), values)
  const value = readPath(start?.value, keys)
  if (value !== undefined) return value
  const meansRow = isItemPlaceholder(name) && readPath(values.item?.origin?.value, keys) !== undefined
  const advice = meansRow ? ` Here item is the result of the step that "from" names. ${TO_KEEP_A_ROW}` : ''
  throw new Error(`{{${name}}} has no value.${whereItEnds(name, start?.value, keys)}${advice}`)
}

/**
 * Fills placeholders in one pass, so braces inside a value stay text. One that names no upstream step, or a field that
 * the step's schema rules out, stays text too. Throws for any other that has no value.
 */
export function fill(text: string, values: Values, quote?: (name: string, value: string) => string): string {
  if (!text.includes('{{')) return text
  return text.replace(PLACEHOLDER, (whole, name: string) => {
    const [start, keys] = startOf(keysOf(name), values)
    if (!start || whyRuledOut(start.schema, keys)) return whole
    const value = asText(requireValue(name, values))
    return quote ? quote(name, value) : value
  })
}

/** Matches every path that a path with placeholders could become. */
export function patternOf(path: string): RegExp {
  const literal = path.split(PLACEHOLDER).filter((_, index) => index % 2 === 0)
  return new RegExp(`^${literal.map(escapeRegExp).join('[^/]+')}$`)
}

/** Replaces each placeholder with what `to` gives for its name and its offset in the text. */
export function mapPlaceholders(text: string, to: (name: string, at: number) => string): string {
  return text.replace(PLACEHOLDER, (_, name: string, at: number) => to(name, at))
}

export function renamePlaceholder(text: string, from: string, to: string): string {
  return text.replace(PLACEHOLDER, (whole, name: string) => (name === from ? `{{${to}}}` : whole))
}

/** Points each `{{steps.ID…}}` at the step `target(ID)`. */
export function renameStepPlaceholders(text: string, target: (id: string) => string): string {
  return text.replace(PLACEHOLDER, (whole, name: string) => {
    const [root, id, ...keys] = keysOf(name)
    const to = root === 'steps' ? target(String(id)) : id
    return to === id || to === undefined ? whole : `{{${formatPath(['steps', to, ...keys])}}}`
  })
}
