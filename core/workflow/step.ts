import type { Step } from './schema.ts'

export interface Choice {
  id: string
  backTo?: string
  max?: number
  label?: string
  when?: string
  exit?: number
}

const DEFAULT_LOOP_MAX = 3

export function nameOf(step: Step): string {
  return step.name ?? step.id
}

export function choicesOf(step: Step): Choice[] {
  if (step.type === 'human') return step.choices ?? [{ id: 'continue' }]
  return 'choices' in step ? (step.choices ?? []) : []
}

/** For a run that holds only a part of the workflow. */
export function withoutLoops<S extends Step>(step: S): S {
  return 'choices' in step ? { ...step, choices: step.choices?.map(({ backTo, max, ...choice }) => choice) } : step
}

/** How often a `backTo` choice may be taken. A person can be trusted to stop. */
export function maxOf(step: Step, choice: Choice): number {
  return choice.max ?? (step.type === 'human' ? Number.POSITIVE_INFINITY : DEFAULT_LOOP_MAX)
}

export function usesModel(step: Step): step is Extract<Step, { type: 'agent' | 'decision' }> {
  return step.type === 'agent' || step.type === 'decision'
}

export function checksOf(step: Step): string[] {
  return step.outputs.flatMap(({ checks = [] }) => checks)
}

export function skillsOf(step: Step): string[] {
  return (step.type === 'agent' && step.skills) || []
}

/** Splits an `after` entry such as `review.ship`. */
export function parseAfter(after: string): { from: string; choice?: string } {
  const dot = after.indexOf('.')
  return dot < 0 ? { from: after } : { from: after.slice(0, dot), choice: after.slice(dot + 1) }
}
