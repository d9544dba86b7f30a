import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto'
import * as z from 'zod'
import { Refusal } from '#core/errors/refusal.ts'
import { isLoopback } from '../../system/proxy.ts'

/** The file at the release address that describes the newest version. */
export const MANIFEST_FILE = 'update.json'
/** The file in an executable that holds its `ReleaseSource`. */
export const SOURCE_FILE = 'release.json'

/** Where a build looks for new versions, and the key that they must be signed with. */
export interface ReleaseSource {
  url: string
  /** Ed25519, as base64 of SPKI DER. */
  publicKey: string
}

const manifestSchema = z.object({
  version: z.string().regex(/^\d+\.\d+\.\d+$/, 'A release needs a version such as 1.2.3.'),
  files: z.record(z.string(), z.object({ size: z.int().positive(), sha256: z.string() })),
})

export type Manifest = z.infer<typeof manifestSchema>

/** The manifest and its signature are one file, so that a release being published never serves one without the other. */
const signedSchema = z.object({ manifest: z.string(), signature: z.string() })

export const ASSET_NAME = /^tutti-(linux|macos|windows)-(x64|arm64)(\.exe)?$/

export function assetNameOf({ platform, arch }: { platform: string; arch: string } = process): string {
  if (platform === 'win32') return `tutti-windows-${arch}.exe`
  return `tutti-${platform === 'darwin' ? 'macos' : platform}-${arch}`
}

export function isNewer(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) > 0
}

export function isSecure(url: URL): boolean {
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url))
}

export function publicKeyOf(base64: string): KeyObject {
  return createPublicKey({ key: Buffer.from(base64, 'base64'), format: 'der', type: 'spki' })
}

/** Gives the text of `update.json`. */
export function signManifest(content: Manifest, privateKey: KeyObject): string {
  const manifest = JSON.stringify(manifestSchema.parse(content))
  return JSON.stringify({ manifest, signature: sign(null, Buffer.from(manifest), privateKey).toString('base64') })
}

function parseSigned(text: string): z.infer<typeof signedSchema> {
  try {
    return signedSchema.parse(JSON.parse(text))
  } catch {
    throw new Refusal(`The release address answered with something other than Tutti's ${MANIFEST_FILE}.`)
  }
}

export function verifyManifest(text: string, publicKey: string): Manifest {
  const { manifest, signature } = parseSigned(text)
  if (!verify(null, Buffer.from(manifest), publicKeyOf(publicKey), Buffer.from(signature, 'base64'))) {
    throw new Refusal('The release is not signed with the key that this Tutti was built with, so it is not used.')
  }
  return manifestSchema.parse(JSON.parse(manifest))
}
