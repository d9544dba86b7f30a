import type { ReactNode } from 'react'

/** A sentence of the server's, which puts commands between backticks. Nothing else in it is markup. */
export function Sentence({ children }: { children: string }): ReactNode {
  return children.split(/`([^`\n]+)`/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: a part has no state
      <code key={index} className="rounded-sm bg-foreground/6 px-1 py-px font-mono text-xs">
        {part}
      </code>
    ),
  )
}
