import { PhotonImage, resize, SamplingFilter } from '@silvia-odwyer/photon-node'
import { imageSize } from 'image-size'
import { MAX_BYTES } from './image.ts'
import type { ScaledImage, ScaleJob } from './job.ts'

const JPEG_QUALITY = 85

function decoded(bytes: Uint8Array): PhotonImage {
  try {
    return PhotonImage.new_from_byteslice(bytes)
  } catch {
    // All that the library says is "unreachable".
    throw new Error('its pixels cannot be read.')
  }
}

/** A camera stores a photo as its sensor lay, with an Exif number from 1 to 8 for how to turn it. A copy has none. */
function upright(image: PhotonImage, orientation = 1): PhotonImage {
  if (orientation < 2 || orientation > 8) return image
  const [width, height, pixels] = [
    image.get_width(),
    image.get_height(),
    new Uint32Array(image.get_raw_pixels().buffer),
  ]
  image.free()
  const [flipsX, flipsY] = [[2, 3, 7, 8].includes(orientation), [3, 4, 6, 7].includes(orientation)]
  const isOnSide = orientation > 4
  const turned = new Uint32Array(pixels.length)
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const from = (flipsY ? height - 1 - y : y) * width + (flipsX ? width - 1 - x : x)
      turned[isOnSide ? x * height + y : y * width + x] = pixels[from] ?? 0
    }
  }
  return new PhotonImage(new Uint8Array(turned.buffer), isOnSide ? height : width, isOnSide ? width : height)
}

/** A drawing or a screenshot stays a PNG, which keeps its text sharp and its background clear. */
export function scaleImage({ bytes, side }: ScaleJob): ScaledImage {
  const { type, orientation } = imageSize(bytes)
  const image = decoded(bytes)
  const share = side / Math.max(image.get_width(), image.get_height())
  const scaled = (length: number): number => Math.max(1, Math.round(length * share))
  const resized = resize(image, scaled(image.get_width()), scaled(image.get_height()), SamplingFilter.Triangle)
  image.free()
  const small = upright(resized, orientation)
  try {
    const png = type === 'jpg' ? undefined : small.get_bytes()
    if (png && png.length <= MAX_BYTES) return { bytes: png, mediaType: 'image/png' }
    return { bytes: small.get_bytes_jpeg(JPEG_QUALITY), mediaType: 'image/jpeg' }
  } finally {
    small.free()
  }
}
