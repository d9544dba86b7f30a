import { isBuiltin } from 'node:module'
import { relative } from 'node:path'
import type { Plugin } from 'esbuild'
import { root } from '../tools.ts'

/**
 * Importing one of Node's modules reads every export that it has, and many are loaded on that read: `node:http` brings
 * all of `fetch`. This takes from each only the names that are used.
 */
export const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  setup(build) {
    build.onResolve({ filter: /^(node:)?[a-z_/0-9]+$/ }, ({ path, kind, importer }) =>
      // A copy for each importer, since a shared one would be one more chunk to load.
      kind === 'import-statement' && isBuiltin(path)
        ? { path, namespace: 'builtin', suffix: `?${relative(root, importer)}` }
        : null,
    )
    build.onLoad({ filter: /^/, namespace: 'builtin' }, ({ path }) => {
      const names = Object.keys(process.getBuiltinModule(path) ?? {}).filter((name) => name !== 'default')
      const exports = names.map((name) => `export const ${name} = /* @__PURE__ */ (() => builtin.${name})()`)
      const take = `const builtin = /* @__PURE__ */ process.getBuiltinModule('${path}')`
      return { contents: [take, 'export default builtin', ...exports].join('\n') }
    })
  },
}

/** More than half of zod is its messages in other languages, which any `import { z }` in a library would bring. */
export const englishZod: Plugin = {
  name: 'english-zod',
  setup(build) {
    build.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js'",
    }))
  },
}
