import { execFileSync } from 'node:child_process'
import { createPrivateKey, hash } from 'node:crypto'
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { assetNameOf, signManifest } from '#server/features/updates/manifest.ts'
import own from '../../package.json' with { type: 'json' }
import { writeReleaseSource } from '../../scripts/release-source.ts'
import { ROOT, sandbox } from './harness.ts'
import { site } from './site.ts'

export const OLD = own.version
/** It is as long as the real version, so that it can replace that inside a built executable. */
export const NEW = OLD.replace(/\d/g, '9')
export const SIGN = join(ROOT, 'scripts/sign-release.ts')

export function newKeys() {
  const printed = execFileSync(process.execPath, [SIGN, '--new-key'], { env: {}, encoding: 'utf8' })
  const variables = Object.fromEntries([...printed.matchAll(/^(\w+)=(.*)/gm)].map(([, name, value]) => [name, value]))
  const key = Buffer.from(variables.TUTTI_RELEASE_PRIVATE_KEY, 'base64')
  return { variables, privateKey: createPrivateKey({ key, format: 'der', type: 'pkcs8' }) }
}

/** A release address on loopback. Like GitHub's, it redirects to where the files are. */
export async function releaseSite() {
  const keys = newKeys()
  const files = new Map()
  const server = await site(({ url }, response) => {
    const [, folder, name] = url.split('/')
    const file = files.get(name)
    if (folder === 'latest') response.writeHead(302, { location: `/files/${name}` }).end()
    else if (typeof file === 'function') file(response)
    else response.writeHead(file ? 200 : 404).end(file)
  })
  onTestFinished(server.close)
  return {
    files,
    keys,
    visits: server.visits,
    variables: { ...keys.variables, TUTTI_RELEASE_URL: `${server.url}/latest` },
    publish(program: string | Buffer, { version = NEW, name = assetNameOf(), privateKey = keys.privateKey } = {}) {
      const file = { size: Buffer.byteLength(program), sha256: hash('sha256', program) }
      files.set(name, program).set('update.json', signManifest({ version, files: { [name]: file } }, privateKey))
    },
  }
}

/** Loaded before Tutti, this makes Node say what it would inside the single executable at the path `$EXECUTABLE`. */
const AS_EXECUTABLE = `process.execPath = process.env.EXECUTABLE
require('node:sea').isSea = () => true
require('node:module').syncBuiltinESMExports()
`

/**
 * A Tutti that can update itself, without the minutes that an executable takes to build. Each version is a script that
 * starts a copy of the build, which takes that script for its own executable.
 */
export async function updatable() {
  const release = await releaseSite()
  const place = sandbox()
  const program = place.path('my tutti')
  const box = sandbox({}, [program])
  onTestFinished(async () => {
    await box.close()
    await place.close()
  })

  /** `migration` is SQL that only this version has, and `first` a line of shell that runs before it. */
  function build(version: string, { migration = '', first = '' } = {}) {
    const root = place.path(`build-${readdirSync(place.folder).length}`)
    for (const name of ['bin', 'prisma/migrations']) cpSync(join(ROOT, name), join(root, name), { recursive: true })
    for (const name of ['node_modules', 'out', 'examples']) symlinkSync(join(ROOT, name), join(root, name))
    place.write(join(root, 'package.json'), { type: 'module' })
    mkdirSync(join(root, 'dist'))
    for (const name of readdirSync(join(ROOT, 'dist'))) {
      const [from, to] = [join(ROOT, 'dist', name), join(root, 'dist', name)]
      if (/^(cli|server).*\.js$/.test(name)) writeFileSync(to, withVersion(readFileSync(from), version))
      else symlinkSync(from, to)
    }
    if (migration) place.write(join(root, 'prisma/migrations/9999_next/migration.sql'), migration)
    writeReleaseSource(root, release.variables)
    const preload = place.write(join(root, 'as-executable.cjs'), AS_EXECUTABLE)
    // Like the executable, the script also starts Tutti's server and its helper processes.
    return `#!/bin/sh
${first}
case "$1" in */bin/tutti.js) shift ;; *-host.js) exec "${process.execPath}" "$@" ;; esac
EXECUTABLE="$0" exec "${process.execPath}" --require "${preload}" "${root}/bin/tutti.js" "$@"
`
  }

  writeFileSync(program, build(OLD), { mode: 0o755 })
  return { box, release, build, program, version: async () => (await box.ok('--version')).trim() }
}

/** Changes the version in built code. */
export function withVersion(built: Buffer, version: string) {
  const pattern = new RegExp(`([\\w$][=:]["\`])${OLD.replaceAll('.', '\\.')}(?=["\`])`, 'g')
  return Buffer.from(built.toString('latin1').replace(pattern, `$1${version}`), 'latin1')
}

/** Stands in for systemctl. It notes each call in `calls`, and starts the unit's command as systemd would. */
export function standInSystemctl(box: ReturnType<typeof sandbox>) {
  const script = `#!/bin/sh
echo "$*" >> "${box.path('calls')}"
[ -e "${box.path('broken')}" ] && echo 'Failed to connect to bus' >&2 && exit 1
[ "$2" = start ] || exit 0
unit="$HOME/.config/systemd/user/$3"
eval "exec env -i HOME='$HOME' $(sed -n 's/^Environment=//p' "$unit" | tr '\\n' ' ') $(sed -n 's/^ExecStart=//p' "$unit")" > "${box.path('journal')}" 2>&1 &
echo $! > "${box.path('main-pid')}"
`
  mkdirSync(box.path('stand-ins'))
  writeFileSync(box.path('stand-ins/systemctl'), script, { mode: 0o755 })
  box.env.PATH = `${box.path('stand-ins')}:${box.env.PATH}`
}
