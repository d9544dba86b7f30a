import type { ReactNode } from 'react'
import type { RunResult } from '#core/run/result.ts'
import { Notice } from '../ui/notice.tsx'
import { Sentence } from '../ui/sentence.tsx'

const SHOWN = 10

const KINDS: Record<string, string> = {
  'not-verified': 'Not verified',
  'check-failed': 'Failed checks',
  uncommitted: 'Uncommitted files',
  'git-unread': 'Git could not be read',
  'passed-over': 'Failed and passed over',
  'cut-off': 'Cut off',
  'no-items': 'No items',
  'prompt-cut': 'Prompt cut short',
}

/** What needs attention, under the heading of each kind. */
export function byKind<T extends { kind: string }>(attention: T[]): [string, T[]][] {
  const headingOf = (kind: string): string =>
    KINDS[kind] ?? kind.charAt(0).toUpperCase() + kind.slice(1).replaceAll('-', ' ')
  return [...Map.groupBy(attention, ({ kind }) => headingOf(kind))]
}

/** The close-out in little room, away from the run's page. */
export function Attention({ attention }: Pick<RunResult, 'attention'>): ReactNode {
  return byKind(attention).map(([heading, items]) => (
    <Notice key={heading} tone="attention">
      <p className="font-semibold">{heading}</p>
      <ul className="list-disc pl-4">
        {[...new Set(items.slice(0, SHOWN).map(({ text }) => text))].map((text) => (
          <li key={text}>
            <Sentence>{text}</Sentence>
          </li>
        ))}
        {items.length > SHOWN && <li>And {items.length - SHOWN} more, on the run’s page.</li>}
      </ul>
    </Notice>
  ))
}
