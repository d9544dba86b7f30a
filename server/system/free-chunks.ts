import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

const COLLECT_EVERY_BYTES = 4 * 2 ** 20

let collect: ((options: { type: 'minor' }) => void) | undefined

/**
 * Gives a function to call with each chunk that has been used. Chunks lie outside the heap, so V8 would let tens of
 * megabytes of them pile up before it frees them. A minor collection takes about a millisecond.
 */
export function createChunkFreer(): (used: Buffer) => void {
  let unfreed = 0
  return ({ length }) => {
    unfreed += length
    if (unfreed < COLLECT_EVERY_BYTES) return
    unfreed = 0
    if (!collect) setFlagsFromString('--expose-gc')
    collect ??= runInNewContext('gc')
    collect?.({ type: 'minor' })
  }
}

/** Passes chunks on, and frees the used ones as it goes. */
export async function* freeingChunks(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const free = createChunkFreer()
  for await (const chunk of chunks) {
    yield chunk
    free(chunk)
  }
}
