// Scales down the images that a model would refuse. That is done from the first turn on, however few they are, because
// a change to an earlier message would empty the cache and void the model's signed thinking.
import { LRUCache } from 'lru-cache'
import { givenPartsOf, type ModelRequest, mapGivenParts, type Part } from '#core/run/message.ts'
import type { CallOptions } from '../../providers/model.ts'
import type { ScaledImage } from '../../tools/documents/job.ts'
import type { LiveRun } from '../types.ts'

type Image = Extract<Part, { type: 'image' }>

/** Each turn sends the earlier ones again, so the outcome is kept by the image's hash. False means that it fits. */
const outcomes = new LRUCache<string, ScaledImage | false>({
  maxSize: 64 * 2 ** 20,
  sizeCalculation: (image) => (image ? image.bytes.length : 1000),
  ttl: 600_000,
  ttlAutopurge: true,
  updateAgeOnGet: true,
})

async function scale(
  { parts, signal, committed }: LiveRun,
  { blob }: Image,
  side: number,
): Promise<ScaledImage | false> {
  // A new image is stored with the next commit.
  await committed()
  const bytes = parts.blobs.get(blob)
  if (!bytes) return false
  const { width, height } = (await import('image-size')).imageSize(bytes)
  if (Math.max(width, height) <= side) return false
  return parts.documents.inHost<ScaledImage>({ kind: 'scale', name: 'An image', bytes, side }, signal)
}

/** Gives the request with no image longer than `side` pixels, and the function that finds its images' bytes. */
export async function fitImages(
  run: LiveRun,
  request: ModelRequest,
  side: number,
): Promise<{ request: ModelRequest; blob: CallOptions['blob'] }> {
  const small = new Map<string, ScaledImage>()
  for (const part of request.messages.flatMap(givenPartsOf)) {
    if (part.type !== 'image') continue
    const key = `${side} ${part.blob}`
    const outcome = outcomes.get(key) ?? (await scale(run, part, side))
    outcomes.set(key, outcome)
    if (outcome) small.set(part.blob, outcome)
  }
  if (small.size === 0) return { request, blob: run.parts.blobs.get }
  return {
    request: mapGivenParts(request, (part) =>
      part.type === 'image' ? { ...part, mediaType: small.get(part.blob)?.mediaType ?? part.mediaType } : part,
    ),
    blob(hash) {
      const bytes = small.get(hash)?.bytes
      return bytes ? Buffer.from(bytes) : run.parts.blobs.get(hash)
    },
  }
}
