import { createOpenAI } from '@ai-sdk/openai'
import { newSeed } from '#server/system/hash.ts'
import { sdkSettings } from '../dialect.ts'
import { framed, jsonOf, MAX_BATCH_BYTES, type OpenService, queryOf, type Upload } from './service.ts'

const ENDPOINT = '/v1/responses'
/** OpenAI deletes the uploaded requests after this long, which is twice what a batch may take. */
const KEPT_SECONDS = 48 * 3600

interface Page {
  data: { id: string; created_at: number; metadata?: { tutti?: string } | null }[]
  has_more: boolean
  last_id: string
}

/** `FormData` would copy the file several times, with no pause in between. */
function formOf(filename: string, lines: Upload['parts']): Upload {
  const boundary = `tutti-${newSeed()}`
  const start = (name: string): string => `--${boundary}\r\nContent-Disposition: form-data; name="${name}"`
  const fields = { purpose: 'batch', 'expires_after[anchor]': 'created_at', 'expires_after[seconds]': KEPT_SECONDS }
  const parts = [
    ...Object.entries(fields).map(([name, value]) => `${start(name)}\r\n\r\n${value}\r\n`),
    `${start('file')}; filename="${filename}"\r\nContent-Type: application/jsonl\r\n\r\n`,
    ...lines,
    `\n\r\n--${boundary}--\r\n`,
  ]
  return { type: `multipart/form-data; boundary=${boundary}`, parts }
}

export const openService: OpenService = (connection, _model, send) => ({
  sdk: createOpenAI(sdkSettings(connection)).experimental_batch(),
  maxBytes: MAX_BATCH_BYTES,
  takesSchema: true,
  async submit(label, requests) {
    const lines = framed(requests, (id) => `{"custom_id":"${id}","method":"POST","url":"${ENDPOINT}","body":`, '\n')
    const file = await send<{ id: string }>('/files', formOf(`${label}.jsonl`, lines))
    const batch = { input_file_id: file.id, endpoint: ENDPOINT, completion_window: '24h', metadata: { tutti: label } }
    return (await send<{ id: string }>('/batches', jsonOf([JSON.stringify(batch)]))).id
  },
  async list(cursor) {
    const page = await send<Page>(`/batches${queryOf({ limit: '100', after: cursor })}`)
    return {
      batches: page.data.map(({ id, created_at, metadata }) => ({
        id,
        createdAt: created_at * 1000,
        label: metadata?.tutti,
      })),
      next: page.has_more ? page.last_id : undefined,
    }
  },
})
