// Tests what users install: the single executable, its installers, the packed tarball, and the package from a git URL.
import { build } from './build.ts'
import { ensureCondaPrograms } from './conda-programs.ts'
import { ensureDesktopPrograms } from './desktop-programs.ts'
import { ensureDocumentPrograms } from './document-programs.ts'
import { ensureMailPrograms } from './mail-programs.ts'
import { ensurePrograms } from './package/programs.ts'
import { ensureShells } from './shell-programs.ts'
import { runTool } from './tools.ts'

ensureDocumentPrograms({ forRelease: true })
ensureCondaPrograms()
ensureMailPrograms()
ensureDesktopPrograms()
ensureShells()
ensurePrograms({ wine: 'wine wine64', 'desktop-file-validate': 'desktop-file-utils', unzip: 'unzip' })
await build()
const passed =
  runTool('node scripts/binary.ts') &&
  runTool('vitest run test/release test/examples.test.ts', { TUTTI_RELEASE_TESTS: '1' })
process.exitCode = passed ? 0 : 1
