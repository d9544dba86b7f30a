import type { ReactNode } from 'react'
import { CodeBlock } from '../live/code.tsx'
import { Value } from '../live/value.tsx'

/** A result that `asText` has made text of. JSON keeps its lines, and anything else is Markdown. */
export function ResultText({ text, className }: { text: string; className?: string }): ReactNode {
  return /^[[{]\n/.test(text) ? <CodeBlock>{text}</CodeBlock> : <Value value={text} className={className} />
}
