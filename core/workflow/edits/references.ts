import type { KeyPath } from '../fault.ts'
import { renamePlaceholder } from '../placeholders.ts'
import { parseAfter } from '../step.ts'
import { type Data, getIn, isData, listAt, mapList, setIn } from './data.ts'

export function afterEntry(from: string, choice?: string): string {
  return choice === undefined ? from : `${from}.${choice}`
}

export function mapSteps(data: Data, change: (step: unknown) => unknown): Data {
  return mapList(data, 'steps', change)
}

/** Replaces each `after` entry of a step with any number of others. */
export function mapAfter<T>(step: T, change: (from: string, choice: string | undefined) => string[]): T {
  const after = listAt(step, 'after')
  if (after.length === 0) return step
  const next = after.flatMap((entry): unknown[] => {
    if (typeof entry !== 'string') return [entry]
    const { from, choice } = parseAfter(entry)
    return change(from, choice)
  })
  return setIn(step, ['after'], next.length > 0 ? [...new Set(next)] : undefined)
}

/** Points every key of a step that names another step at `target(id)`, or takes it away if that is undefined. */
export function retarget<T>(step: T, target: (id: string) => string | undefined): T {
  const mend = <D>(data: D, path: KeyPath, drop: KeyPath[] = [path]): D => {
    const id = getIn(data, path)
    if (typeof id !== 'string') return data
    const to = target(id)
    return to === undefined ? drop.reduce((rest, key) => setIn(rest, key, undefined), data) : setIn(data, path, to)
  }
  let next = mapAfter(step, (from, choice) => {
    const to = target(from)
    return to === undefined ? [] : [afterEntry(to, choice)]
  })
  next = mend(next, ['forEach', 'from'], [['forEach']])
  next = mapList(next, 'choices', (choice) => mend(choice, ['backTo'], [['backTo'], ['max']]))
  return mapList(next, 'fields', (field) => mend(field, ['from']))
}

/** Rewrites `{{inputs.from}}` wherever placeholders are filled in. In `run` it is plain text, and stays. */
export function renameInputUses(data: Data, from: string, to: string): Data {
  const rewrite = (value: unknown): unknown => {
    if (typeof value === 'string') return renamePlaceholder(value, `inputs.${from}`, `inputs.${to}`)
    if (Array.isArray(value)) return value.map(rewrite)
    if (!isData(value)) return value
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, rewrite(each)]))
  }
  const within = <D>(part: D, keys: string[]): D =>
    keys.reduce((next, key) => setIn(next, [key], rewrite(getIn(next, [key]))), part)
  return mapSteps(within(data, ['instructions']), (step) => {
    const own = within(step, ['instructions', 'reads', 'forEach', 'inputs', 'page'])
    const chosen = mapList(own, 'choices', (choice) => within(choice, ['when']))
    return mapList(chosen, 'outputs', (output) => (isData(output) ? within(output, ['path']) : rewrite(output)))
  })
}
