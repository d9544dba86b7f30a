import { imageSize } from 'image-size'
import { Refusal } from '#core/errors/refusal.ts'
import { type Part, textPart } from '#core/run/message.ts'
import { damaged } from './job.ts'

/** The strictest provider takes 5 MB of base64 and 8,000 pixels a side, and refuses the whole request past that. */
export const MAX_BYTES = 3.75 * 2 ** 20
const MAX_SIDE = 8000
/** A photo of this size fits in those bytes as a JPEG. */
const SCALED_SIDE = 2500
/** Scaling more pixels than this would take more memory than a reader may use. */
const MAX_MEGAPIXELS = 65

function measure(bytes: Buffer, name: string): ReturnType<typeof imageSize> {
  try {
    return imageSize(bytes)
  } catch (error) {
    throw damaged(name, error)
  }
}

/** The longer side that an image must be scaled to, if it is too large for a model. */
export function sideToFit(bytes: Buffer, name: string): number | undefined {
  const { width, height } = measure(bytes, name)
  if (width * height > MAX_MEGAPIXELS * 1e6)
    throw new Refusal(`${name} has more than ${MAX_MEGAPIXELS} million pixels. Scale it down.`)
  const side = Math.max(width, height)
  return bytes.length > MAX_BYTES || side > MAX_SIDE ? Math.min(side, SCALED_SIDE) : undefined
}

export function readImage(bytes: Buffer, name: string, storeBlob: (bytes: Buffer) => string): Part[] {
  const { width, height, type } = measure(bytes, name)
  if (sideToFit(bytes, name)) {
    throw new Refusal(`${name} is too large for a model. Scale it to 3.75 MB and 8,000 pixels a side, or less.`)
  }
  return [
    textPart(`[Image, ${width} × ${height} pixels]`),
    { type: 'image', blob: storeBlob(bytes), mediaType: `image/${type === 'jpg' ? 'jpeg' : type}` },
  ]
}
