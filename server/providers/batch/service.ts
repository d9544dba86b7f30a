import type { Experimental_BatchV4 } from '@ai-sdk/provider'
import type { Connection } from '../dialect.ts'
import type { WireRequest } from './types.ts'

/** A batch as the provider lists it. */
export interface ListedBatch {
  id: string
  createdAt: number
  label?: string
  /** Only a provider that keeps no label gives this. */
  total?: number
}

/** A request's body, as the parts that it is joined from. */
export interface Upload {
  type: string
  parts: (string | Buffer)[]
}

/** Makes a GET, or a POST if there is a body, and gives the JSON of the answer. */
export type Send = <Answer>(path: string, body?: Upload, headers?: Record<string, string>) => Promise<Answer>

/**
 * What differs between the providers' batch APIs. The SDK follows, reads and cancels a batch. It does not submit one,
 * because it cannot label it, and without a label a batch whose id was lost cannot be found again.
 */
export interface BatchService {
  sdk: Experimental_BatchV4
  maxBytes: number
  /** Whether an answer in a batch can be held to a schema. */
  takesSchema: boolean
  submit(label: string, requests: WireRequest[]): Promise<string>
  /** Gives one page of the account's batches, newest first. */
  list(cursor: string | undefined): Promise<{ batches: ListedBatch[]; next?: string }>
}

export type OpenService = (connection: Connection, model: string, send: Send) => BatchService

/** The APIs take more, but a batch is held in memory while it is sent. */
export const MAX_BATCH_BYTES = 32_000_000

/** Puts each request's body between two texts, without parsing or copying it. */
export function framed(requests: WireRequest[], before: (id: string) => string, between: string): Upload['parts'] {
  return requests.flatMap(({ id, body }, index) => [`${index > 0 ? between : ''}${before(id)}`, body, '}'])
}

export function jsonOf(parts: Upload['parts']): Upload {
  return { type: 'application/json', parts }
}

export function queryOf(fields: Record<string, string | undefined>): string {
  return `?${new URLSearchParams(Object.entries(fields).filter((field): field is [string, string] => !!field[1]))}`
}
