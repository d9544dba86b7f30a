import { existsSync } from 'node:fs'
import which from 'which'
import { aptInstall } from './apt.ts'

/** The tests open what `write_document` makes with these, and read scans. They are listed by their Debian package. */
const NEEDS = {
  'poppler-utils': () => which.sync('pdftotext', { nothrow: true }),
  'libreoffice-writer-nogui': () => which.sync('soffice', { nothrow: true }),
  'tesseract-ocr': () => which.sync('tesseract', { nothrow: true }),
  'fonts-dejavu-core': () => process.platform !== 'linux' || existsSync('/usr/share/fonts/truetype/dejavu'),
  'fonts-droid-fallback': () => process.platform !== 'linux' || existsSync('/usr/share/fonts/truetype/droid'),
} satisfies Record<string, () => unknown>

const ONLY_FOR_RELEASE = ['libreoffice-writer-nogui', 'tesseract-ocr']

/** Installs poppler and fonts for other scripts, and LibreOffice and Tesseract for the release tests, or says what to install. */
export function ensureDocumentPrograms({ forRelease = false } = {}): void {
  const missing = Object.entries(NEEDS)
    .flatMap(([name, isThere]) => (isThere() || (ONLY_FOR_RELEASE.includes(name) && !forRelease) ? [] : name))
    .join(' ')
  if (!missing) return
  console.error(`Installing ${missing} …`)
  if (aptInstall(missing)) return
  console.error(`The tests of documents need ${missing}, or your system's equivalents.`)
}
