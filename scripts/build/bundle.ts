import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { BuildOptions } from 'esbuild'
import { root } from '../tools.ts'
import type { Part } from './part.ts'
import { englishZod, lazyBuiltins } from './plugins.ts'

const dist = join(root, 'dist')

/** How code that runs on Node is bundled. */
export function nodeBundle(): BuildOptions {
  const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
  return {
    absWorkingDir: root,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node22.19',
    // Only native addons are dependencies. All else is bundled.
    external: Object.keys(dependencies),
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    define: { __filename: 'import.meta.filename', __dirname: 'import.meta.dirname' },
    plugins: [lazyBuiltins, englishZod],
    // A process holds the text of all that it has loaded. Names stay, for the stack traces in the log.
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: 'warning',
  }
}

/** Every file lands directly in `dist/`, so `import.meta.dirname` is one folder below the package's. */
async function bundleOf(name: string, entry: string): Promise<void> {
  const { build } = await import('esbuild')
  await build({
    ...nodeBundle(),
    entryPoints: { [name]: entry },
    outdir: dist,
    chunkNames: `${name}-[name]-[hash]`,
  })
}

async function jsonSchema(): Promise<string> {
  const [z, { workflowSchema, worldSchema }] = await Promise.all([import('zod'), import('#core/workflow/schema.ts')])
  const file = z.union([workflowSchema, worldSchema]).meta({ title: 'Tutti workflow' })
  return JSON.stringify(z.toJSONSchema(file, { io: 'input', target: 'draft-7' }), null, 2)
}

export const bundle: Part = {
  title: 'the server and the command line',
  inputs: ['{cli,core,server}/**', 'package.json', 'package-lock.json', 'scripts/build/{bundle,plugins}.ts'],
  output: 'dist',
  async build(): Promise<void> {
    for (const folder of [dist, join(root, '.cache/compile')]) rmSync(folder, { recursive: true, force: true })
    // Two builds, so that the command line shares no chunk with the server.
    const [schema] = await Promise.all([
      jsonSchema(),
      bundleOf('cli', 'cli/main.ts'),
      bundleOf('server', 'server/entry.ts'),
      bundleOf('document-host', 'server/tools/documents/host.ts'),
      bundleOf('terminal-host', 'server/features/terminal/host.ts'),
    ])
    writeFileSync(join(dist, 'workflow.schema.json'), schema)
  },
}
