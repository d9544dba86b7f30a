import { isBuiltin } from 'node:module'
import { relative } from 'node:path'
import type { Plugin } from 'rolldown'
import { root } from '../tools.ts'

/**
 * Importing one of Node's modules reads every export that it has, and many are loaded on that read: `node:http` brings
 * all of `fetch`. This takes from each only the names that are used.
 */
export const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  resolveId: {
    filter: { id: /^(node:)?[a-z_/0-9]+$/ },
    handler(name, importer = root, { kind }) {
      // The bundler's own runtime comes before every other module, so it must import the real thing.
      if (kind !== 'import-statement' || !isBuiltin(name) || importer.startsWith('\0')) return null
      // A copy for each importer, since a shared one would be one more chunk to load.
      return { id: `\0builtin ${name} ${relative(root, importer)}.mjs`, moduleSideEffects: false }
    },
  },
  load: {
    filter: { id: /^\0builtin / },
    handler(id) {
      const [, builtin = ''] = id.split(' ')
      const names = Object.keys(process.getBuiltinModule(builtin) ?? {}).filter((name) => name !== 'default')
      const exports = names.map((name) => `export const ${name} = /* @__PURE__ */ (() => builtin.${name})()`)
      const take = `const builtin = /* @__PURE__ */ process.getBuiltinModule('${builtin}')`
      return [take, 'export default builtin', ...exports].join('\n')
    },
  },
}

/** More than half of zod is its messages in other languages, which any `import { z }` in a library would bring. */
export const englishZod: Plugin = {
  name: 'english-zod',
  load: { filter: { id: /zod.v4.locales.index\.js$/ }, handler: () => "export { default as en } from './en.js'" },
}
