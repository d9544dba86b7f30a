import type { ModelRequest } from '#core/run/message.ts'
import { giveWay } from '#server/system/give-way.ts'
import type { ExtrasOfCall } from '../extras.ts'
import { type EntryParts, openEntry } from './entry.ts'
import type { OpenService } from './service.ts'
import { forBatches, senderFor } from './transport.ts'
import type { BatchClient, EntryResult } from './types.ts'

/** The provider's clock may be this far behind the computer's. */
const SKEW_MS = 3600_000

export interface ClientParts extends Omit<EntryParts, 'extras'> {
  model: string
  openService: OpenService
  extrasOf(request: ModelRequest): ExtrasOfCall
}

export function openClient({ model, openService, extrasOf, ...parts }: ClientParts): BatchClient {
  const connection = forBatches(parts.connection)
  const { sdk, maxBytes, takesSchema, submit, list } = openService(connection, model, senderFor(connection))
  return {
    maxBytes,
    submit,
    describe: parts.describe,
    entry(request, blob) {
      const extras = extrasOf(takesSchema ? request : { ...request, answerSchema: undefined })
      return openEntry({ ...parts, extras }, request, blob)
    },
    async find(label, total, since) {
      const found = []
      for (let cursor: string | undefined; ; ) {
        const { batches, next } = await list(cursor)
        const own = batches.find((batch) => batch.label === label)
        if (own) return [{ id: own.id, isSure: true }]
        const recent = batches.filter(({ createdAt }) => !(createdAt < since - SKEW_MS))
        found.push(...recent.filter((batch) => batch.total === total).map(({ id }) => ({ id, isSure: false })))
        if (!next || recent.length < batches.length) return found
        cursor = next
      }
    },
    status: (batchId, abortSignal) => sdk.doGetBatchStatus({ batchId, abortSignal }),
    async results(batchId, abortSignal) {
      const results = new Map<string, EntryResult>()
      for await (const result of await sdk.doGetBatchResults({ batchId, abortSignal })) {
        results.set(result.id, result)
        await giveWay()
      }
      return results
    },
    cancel: async (batchId, abortSignal) => sdk.doCancelBatch?.({ batchId, abortSignal }),
  }
}
