/**
 * Where in a run something happened: `review@2` is the third pass of a step, `sort#4` its fifth item, `send~1` its
 * second attempt, and `monthly/write` a step of the workflow that the step `monthly` runs.
 */
export type Address = string

export function stepAddress(parent: Address | undefined, stepId: string, pass: number): Address {
  return `${parent ? `${parent}/` : ''}${stepId}${pass ? `@${pass}` : ''}`
}

export function itemAddress(step: Address, index: number): Address {
  return `${step}#${index}`
}

export function attemptAddress(task: Address, attempt: number): Address {
  return attempt ? `${task}~${attempt}` : task
}

export function nextAttempt(at: Address): Address {
  const [, task = at, attempt = 0] = /^(.*)~(\d+)$/.exec(at) ?? []
  return attemptAddress(task, Number(attempt) + 1)
}

/** The step ids alone, such as `monthly/write`: the same for every pass, item and attempt. */
export function stepPathOf(at: Address): string {
  return at.replace(/[@#~]\d+/g, '')
}

/** The path of the `workflow` step around a step. Empty for a step of the run's own workflow. */
export function outerPathOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')))
}

/** The item's place in its `forEach`, if the address is that of an item. */
export function itemIndexOf(at: Address): number | undefined {
  const match = /#(\d+)(~\d+)?$/.exec(at)
  return match ? Number(match[1]) : undefined
}

/** The task that this one is a part of: the step of an item, or the `workflow` step around a nested step. */
export function parentOf(at: Address): Address | undefined {
  const end = Math.max(at.lastIndexOf('/'), at.lastIndexOf('#'))
  return end < 0 ? undefined : at.slice(0, end)
}

/** Whether two tasks lie in different items of one `forEach` over a nested workflow. */
export function inSiblingItems(one: Address, other: Address): boolean {
  const [a = '', b = ''] = [one, other].map((at) => at.slice(0, at.lastIndexOf('/') + 1))
  return a !== b && a.replace(/#\d+/g, '') === b.replace(/#\d+/g, '')
}
