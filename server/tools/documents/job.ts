import { messageOf, Refusal } from '#core/errors/refusal.ts'
import type { MarkdownJob } from '../deliver/job.ts'
import type { MailJob } from '../mail/job.ts'
import type { IndexJob } from '../search/database.ts'
import type { SheetsJob, TableJob } from '../tables/job.ts'

export interface DocumentJob {
  bytes: Buffer
  name: string
  /** With this, the job gives these pictures in place of the text. */
  places?: Place[]
}

/** Where a picture is in a file: a page's number or a part's name, after the index of each attachment around it. */
export type Place = (number | string)[]

/** The bytes of an image file. */
export type Picture = Uint8Array

export interface Scan {
  place: Place
  /** It is all that its page or its file holds, so a model that cannot see it must not go on. */
  isNeeded: boolean
}

export interface Parsed {
  text: string
  /** One for each `SCAN_MARK` in the text. */
  scans: Scan[]
}

export interface ScaledImage {
  bytes: Uint8Array
  mediaType: string
}

/** Scales an image so that its longer side has `side` pixels. */
export interface ScaleJob {
  kind: 'scale'
  bytes: Uint8Array
  side: number
}

/** What the server sends to `host.ts`. */
export type Job =
  DocumentJob | ((TableJob | IndexJob | MailJob | MarkdownJob | ScaleJob | SheetsJob) & { name: string })

export type Reply = { result: unknown } | { refusal: string }

/** The host sends this when it has read a query's files, and begins the query. */
export interface QueryBegan {
  seconds: number
}

/** Cells share strings and slides can be shown twice, so a small file can stand for far more text than it holds. */
export const MAX_CHARACTERS = 50 * 2 ** 20

export function checkLength(text: string, name: string): string {
  if (text.length > MAX_CHARACTERS) throw new Refusal(`${name} holds more than 50 MB of text. Split it.`)
  return text
}

export function damaged(name: string, cause: unknown): Refusal {
  return new Refusal(`${name} is damaged, or is not what its name says: ${messageOf(cause)}`)
}
