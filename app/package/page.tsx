'use client'

import { useQuery } from '@tanstack/react-query'
import { PackageOpen } from 'lucide-react'
import { useSearchParams } from 'next/navigation'
import type { ReactNode } from 'react'
import { sentenceOf } from '#app/client/queries.ts'
import { useTRPC, useTRPCClient } from '#app/client/trpc.ts'
import { Arrival } from '#app/share/arrival.tsx'
import { PackageContents } from '#app/share/contents.tsx'
import { Unopened } from '#app/shell/unopened.tsx'
import { Page } from '#app/ui/page-frame.tsx'

const TITLE = 'Shared package'

export default function PackagePage(): ReactNode {
  const client = useTRPCClient()
  const file = useSearchParams().get('file') ?? ''
  const { data, error } = useQuery(useTRPC().share.preview.queryOptions({ file }, { gcTime: 0, meta: { quiet: true } }))
  if (error || !data) return <Unopened title={TITLE} problem={error ? sentenceOf(error) : undefined} />
  return (
    <Page title={TITLE}>
      <Arrival
        key={file}
        name={data.name}
        description={data.description}
        place={{ label: 'Unpack it in', hint: 'A new or empty folder.', suggested: data.suggestedFolder }}
        action="Unpack and open"
        icon={PackageOpen}
        write={(folder) => client.share.import.mutate({ file, folder, hash: data.hash })}
      >
        <PackageContents contents={data} />
      </Arrival>
    </Page>
  )
}
