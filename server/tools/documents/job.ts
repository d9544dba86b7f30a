import { messageOf, Refusal } from '#core/refusal.ts'

/** What the server sends to `host.ts`. */
export interface Job {
  format: 'pdf' | 'zip'
  bytes: Buffer
  name: string
}

export type Reply = { text: string } | { refusal: string }

export function damaged(name: string, cause: unknown): Refusal {
  return new Refusal(`${name} is damaged, or is not what its name says: ${messageOf(cause)}`)
}
