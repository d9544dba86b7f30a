import * as z from 'zod'
import { Refusal } from '../errors/refusal.ts'
import { clip } from '../text/format.ts'
import type { Workflow } from '../workflow/schema.ts'
import { contextId, contextOf, NO_CONTEXT, type WorkContext } from './context.ts'

export const MAX_LINE_LENGTH = 500
export const MAX_LINES = 50_000
const DAY = 86_400_000
const FRESH_DAYS = 14
const REVIEW_DAYS = 30

/** Kinds are listed in the order in which they get room in a prompt. */
export const KINDS = ['learning', 'preference', 'now', 'underway', 'goal', 'fact'] as const
export type LineKind = (typeof KINDS)[number]

export const KIND_WORDS: Record<LineKind, { one: string; many: string }> = {
  fact: { one: 'Fact', many: 'Facts' },
  preference: { one: 'Preference', many: 'Preferences' },
  goal: { one: 'Goal', many: 'Goals' },
  now: { one: 'Right now', many: 'Right now' },
  underway: { one: 'Under way', many: 'Under way' },
  learning: { one: 'Learning', many: 'Learnings' },
}

/** `context:none` belongs to workflows without a work context, and is isolated like any other context. */
export type Layer = 'you' | 'business' | `context:${string}`

export function layerOf(context: string | undefined): Layer {
  return `context:${context ?? NO_CONTEXT}`
}

export function contextIn(layer: Layer): string | undefined {
  return layer.startsWith('context:') ? contextOf({ context: layer.slice('context:'.length) }) : undefined
}

export function layerName(layer: Layer, contexts: readonly WorkContext[]): string {
  if (layer === 'you') return 'About you'
  if (layer === 'business') return 'My business'
  const id = contextIn(layer)
  return id ? (contexts.find((each) => each.id === id)?.name ?? id) : 'No work context'
}

export type Audience = Pick<Workflow, 'context' | 'sharedMemory'>

/** A workflow's agents, and system runs about its runs, may see only these layers. */
export function layersFor(workflow: Audience): Layer[] {
  const own = layerOf(contextOf(workflow))
  return workflow.sharedMemory === false ? [own] : ['you', 'business', own]
}

export const layerSchema = z
  .string()
  .regex(/^(you|business|context:.*\S.*)$/, 'must be you, business or context:ID')
  .transform((layer) => (layer.startsWith('context:') ? layerOf(contextId(layer.slice(8))) : (layer as Layer)))

/** A draft is a line that is not saved yet. */
export const lineDraftSchema = z.object({
  layer: layerSchema,
  text: z.string(),
  kind: z.enum(KINDS).default('fact'),
  /** Only a goal that is no longer pursued has a status. */
  status: z.enum(['done', 'paused']).optional(),
  confirmedAt: z.number().min(0).optional(),
})
export type LineDraft = z.output<typeof lineDraftSchema>

export const lineSchema = lineDraftSchema.extend({
  id: z.string(),
  createdAt: z.number(),
  confirmedAt: z.number().min(0),
})
export type Line = z.output<typeof lineSchema>

/** A single plain space is not matched, so that a tidy text is not built again. */
const UNTIDY_SPACE = /[\s\p{Cc}]{2,}|[^\S ]|\p{Cc}/gu

export function oneLine(text: string): string {
  return text.toWellFormed().normalize('NFC').replace(UNTIDY_SPACE, ' ').trim()
}

export function checkedText(given: string): string {
  const text = oneLine(given)
  if (!text) throw new Refusal('A line of memory cannot be empty.')
  if (text.length <= MAX_LINE_LENGTH) return text
  throw new Refusal(`A line of memory may have at most ${MAX_LINE_LENGTH} characters. Split "${clip(text, 60)}".`)
}

/** Normalizes a text so that differences in case, spacing, quotes and the final full stop do not count. */
export function normalizeForMatch(text: string): string {
  return oneLine(text.replace(/["'‘’“”]/g, ''))
    .toLowerCase()
    .replace(/ ?[.!。]$/, '')
}

/** Returns the time at which a line drops out of prompts, unless it is confirmed again. */
export function expiryOf({ kind, confirmedAt }: Line): number {
  return kind === 'now' || kind === 'underway' ? confirmedAt + FRESH_DAYS * DAY : Number.POSITIVE_INFINITY
}

export function isCurrent(line: Line, now: number): boolean {
  return line.status === undefined && now < expiryOf(line)
}

export function isDueForReview({ kind, status, confirmedAt }: Line, now: number): boolean {
  return kind === 'goal' && status === undefined && now >= confirmedAt + REVIEW_DAYS * DAY
}
