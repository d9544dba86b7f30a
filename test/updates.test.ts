// test/release/updates.test.ts has the slower cases, and the real executable.
import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { assetNameOf, isNewer, verifyManifest } from '#server/features/updates/manifest.ts'
import { writeReleaseSource } from '../scripts/release-source.ts'
import { ROOT, sandbox } from './support/harness.ts'
import { NEW, newKeys, OLD, SIGN, updatable } from './support/releases.ts'

test('versions are compared by their numbers, and each computer has its own file', () => {
  expect(['0.10.0', '0.9.1', '0.9.0', '0.8.12'].map((each) => isNewer(each, '0.9.0'))).toEqual([
    true,
    true,
    false,
    false,
  ])
  expect(['linux', 'darwin', 'win32'].map((platform) => assetNameOf({ platform, arch: 'x64' }))).toEqual([
    'tutti-linux-x64',
    'tutti-macos-x64',
    'tutti-windows-x64.exe',
  ])
})

test('a release is signed for its executables, and only with the key that the build was given', async () => {
  await using box = sandbox()
  const [{ variables }, other] = [newKeys(), newKeys().variables.TUTTI_RELEASE_PUBLIC_KEY]
  for (const name of ['tutti-linux-x64', 'tutti.deb']) box.write(name, 'abc')
  const sign = (env) => spawnSync(process.execPath, [SIGN, box.folder], { env, encoding: 'utf8' })
  expect(sign({ ...variables, TUTTI_RELEASE_PUBLIC_KEY: other }).stderr).toContain('does not belong')
  expect(sign(variables).status).toBe(0)

  const [signed, key] = [box.read('update.json'), variables.TUTTI_RELEASE_PUBLIC_KEY]
  const files = { 'tutti-linux-x64': { size: 3, sha256: expect.stringMatching(/^ba7816bf/) } }
  expect(verifyManifest(signed, key)).toEqual({ version: OLD, files })
  expect(() => verifyManifest(signed, other)).toThrow('not signed')
  expect(() => verifyManifest(signed.replace(OLD, NEW), key)).toThrow('not signed')
  expect(() => verifyManifest('<html>Sign in to this network', key)).toThrow('something other than')

  const write = (env) => () => writeReleaseSource(box.folder, env)
  expect(write({ ...variables, TUTTI_RELEASE_URL: 'http://example.test' })).toThrow('https')
  expect(write({ TUTTI_RELEASE_URL: 'https://example.test' })).toThrow('TUTTI_RELEASE_PUBLIC_KEY')
  write({})()
  expect(readdirSync(box.folder)).not.toContain('release.json')
})

test('a checkout is told what to do', async () => {
  await using box = sandbox()
  const { code, stderr } = await box.tutti('update')
  expect([code, stderr]).toEqual([2, expect.stringContaining(`"git pull" and "npm run build" in ${ROOT}`)])
})

test.skipIf(process.platform !== 'linux')('with no server, a check changes nothing and an update swaps', async () => {
  const { box, release, build, version } = await updatable()
  release.publish(build(NEW))
  expect(await box.ok('update', '--check')).toContain(`Tutti ${NEW} is out, and this is ${OLD}.`)
  expect(release.visits.map(({ url }) => url)).toEqual(['/latest/update.json', '/files/update.json'])
  expect(await box.ok('update')).toBe(`Tutti was updated from ${OLD} to ${NEW}.\n`)
  expect(await version()).toBe(NEW)
})
