import { copyFileSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { globSync } from 'tinyglobby'
import { EXTENSIONS } from '#server/system/vm/protocol.ts'
import { root } from '../tools.ts'
import type { Part } from './part.ts'
import { patches } from './patches.ts'
import { englishZod, lazyBuiltins } from './plugins.ts'

const dist = join(root, 'dist')

/**
 * Bundles code that runs on Node as `<name>.js`. Its chunks land directly beside it, so in `dist/`,
 * `import.meta.dirname` is one folder below the package's.
 */
export async function bundleOf(name: string, entry: string, dir = dist): Promise<void> {
  const { build } = await import('rolldown')
  const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
  await build({
    cwd: root,
    input: { [name]: entry },
    platform: 'node',
    // Only native addons are dependencies. All else is bundled.
    external: Object.keys(dependencies),
    plugins: [lazyBuiltins, englishZod, ...patches],
    transform: {
      target: 'node22.19',
      define: { __filename: 'import.meta.filename', __dirname: 'import.meta.dirname' },
    },
    output: {
      dir,
      charset: 'ascii',
      chunkFileNames: `${name}-[name]-[hash].js`,
      // A process holds the text of all that it has loaded, at twice the size unless it is ASCII. Functions keep their
      // names, for the stack traces in the log.
      minify: {
        mangle: { keepNames: { function: true, class: true } },
        compress: false,
        codegen: { removeWhitespace: true },
      },
      comments: { legal: true, annotation: false, jsdoc: false },
    },
  })
}

async function jsonSchema(): Promise<string> {
  const [z, { workflowSchema, worldSchema }] = await Promise.all([import('zod'), import('#core/workflow/schema.ts')])
  const file = z.union([workflowSchema, worldSchema]).meta({ title: 'Tutti workflow' })
  return JSON.stringify(z.toJSONSchema(file, { io: 'input', target: 'draft-7' }), null, 2)
}

function copyQuickJs(): void {
  const copy = (from: string, to: string): void =>
    copyFileSync(fileURLToPath(import.meta.resolve(`quickjs-wasi/${from}`)), join(dist, to))
  copy('quickjs.wasm', 'quickjs.wasm')
  for (const name of EXTENSIONS) copy(`${name}.so`, `quickjs-${name}.wasm`)
}

/** Copies the engine and the fonts that `write_document` makes a PDF with. */
function copyPdfParts(): void {
  copyFileSync(fileURLToPath(import.meta.resolve('takumi-pdf/takumi_pdf_wasm_bg.wasm')), join(dist, 'takumi-pdf.wasm'))
  // Fontkit reads this table from the folder of its own code.
  copyFileSync(join(root, 'node_modules/unicode-properties/data.trie'), join(dist, 'data.trie'))
  const cwd = join(root, 'node_modules/@fontsource-variable')
  const fonts = ['{inter,noto-emoji}/files/*-wght-*.woff2', 'jetbrains-mono/files/*-latin-wght-normal.woff2']
  for (const file of globSync(fonts, { cwd })) cpSync(join(cwd, file), join(dist, 'fonts', basename(file)))
  for (const font of ['inter', 'noto-emoji', 'jetbrains-mono']) {
    copyFileSync(join(cwd, font, 'LICENSE'), join(dist, 'fonts', `${font}.LICENSE`))
  }
}

/** Copies the character tables and the engines that documents and images are read with. */
function copyReaderParts(): void {
  const copy = (from: string, to: string): void =>
    cpSync(join(root, 'node_modules', from), join(dist, to), { recursive: true })
  copy('pdfjs-dist/cmaps', 'cmaps')
  copy('@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm', 'anydoc.wasm')
  copy('@hyzyla/pdfium/dist/pdfium.wasm', 'pdfium.wasm')
  copy('@silvia-odwyer/photon-node/photon_rs_bg.wasm', 'photon_rs_bg.wasm')
}

/** Copies the part of Playwright that drives a browser, without its viewers and its command line. */
function copyPlaywright(): void {
  const cwd = join(root, 'node_modules/playwright-core')
  const files = ['{index.js,package.json,browsers.json,LICENSE,NOTICE,ThirdPartyNotices.txt}', 'lib/*.{js,LICENSE}']
  for (const file of globSync(files, { cwd })) cpSync(join(cwd, file), join(dist, 'playwright-core', file))
}

export const bundle: Part = {
  title: 'the server and the command line',
  inputs: ['{cli,core,server}/**', 'package.json', 'package-lock.json', 'scripts/build/{bundle,patches,plugins}.ts'],
  output: 'dist',
  async build(): Promise<void> {
    for (const folder of [dist, join(root, '.cache/compile')]) rmSync(folder, { recursive: true, force: true })
    // Two builds, so that the command line shares no chunk with the server.
    const [schema] = await Promise.all([
      jsonSchema(),
      bundleOf('cli', 'cli/main.ts'),
      bundleOf('server', 'server/entry.ts'),
      bundleOf('database-host', 'server/store/host.ts'),
      bundleOf('document-host', 'server/tools/documents/host.ts'),
      bundleOf('apps-host', 'server/tools/apps/host/main.ts'),
      bundleOf('browser-host', 'server/tools/browser/host/main.ts'),
      bundleOf('script-worker', 'server/system/vm/worker.ts'),
      bundleOf('terminal-host', 'server/features/terminal/host.ts'),
    ])
    copyQuickJs()
    copyPlaywright()
    copyPdfParts()
    copyReaderParts()
    writeFileSync(join(dist, 'workflow.schema.json'), schema)
  },
}
