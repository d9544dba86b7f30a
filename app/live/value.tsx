import type { ReactNode } from 'react'
import { asText } from '#core/text.ts'
import type { Step } from '#core/workflow/schema.ts'
import { Markdown } from '../ui/markdown.tsx'
import { CodeBlock } from './code.tsx'

/** Laying out more Markdown than this would freeze the window. */
export const MAX_MARKDOWN = 100_000

/** Text as Markdown, anything else as JSON. */
export function Value({ value, className }: { value: unknown; className?: string }): ReactNode {
  if (typeof value === 'string' && value.length <= MAX_MARKDOWN)
    return <Markdown className={className}>{value}</Markdown>
  return <CodeBlock>{asText(value)}</CodeBlock>
}

/** What a command printed is not Markdown, and keeps its lines. */
export function StepResult({ step, value, className }: { step?: Step; value: unknown; className?: string }): ReactNode {
  return step?.type === 'command' ? (
    <CodeBlock>{asText(value)}</CodeBlock>
  ) : (
    <Value value={value} className={className} />
  )
}

/** Markdown for a few lines, which have no room for its layout, so that its marks would only be noise. */
export function withoutMarks(text: string): string {
  return text
    .replace(/^#{1,6} |\*\*/gm, '')
    .replace(/\n{2,}/g, '\n')
    .trim()
}
