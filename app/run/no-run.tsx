import Link from 'next/link'
import type { ReactNode } from 'react'
import { sentenceOf } from '../client/queries.ts'
import { Button } from '../ui/button.tsx'
import { EmptyState } from '../ui/empty-state.tsx'

/** In place of a run that cannot be shown. With no `error`, the address named none. */
export function NoRun({ error = 'This address names no run.' }: { error?: string }): ReactNode {
  const list = (
    <Button asChild>
      <Link href="/runs">See all runs</Link>
    </Button>
  )
  return <EmptyState action={list}>{sentenceOf(error)}</EmptyState>
}
