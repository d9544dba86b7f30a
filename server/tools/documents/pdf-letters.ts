// PDF.js gives the place of a piece of text. PDFium knows where each of its letters stands.
import type { Point } from './pdf-rules.ts'
import { openInPdfium } from './pdfium.ts'

/** PDFium's C functions, which its wrapper does not offer. Those with results of their own write them to an address. */
type Native = Record<NativeName, (...values: number[]) => number> & {
  HEAPU8: Uint8Array
  wasmExports: { malloc(bytes: number): number; free(address: number): void }
}
type NativeName =
  | `_FPDF_${'LoadPage' | 'ClosePage'}`
  | `_FPDFText_${'LoadPage' | 'ClosePage' | 'CountChars' | 'GetUnicode' | 'GetCharBox'}`

export interface Letters {
  /** Gives the middle of each letter on a page. */
  on(page: number): Point[]
  close(): void
}

export async function openLetters(bytes: Buffer): Promise<Letters> {
  const document = await openInPdfium(bytes)
  const { module: native, documentIdx } = document as unknown as { module: Native; documentIdx: number }
  const out = native.wasmExports.malloc(32)
  return {
    on(number) {
      const page = native._FPDF_LoadPage(documentIdx, number - 1)
      if (!page) return []
      const text = native._FPDFText_LoadPage(page)
      const letters: Point[] = []
      for (let index = native._FPDFText_CountChars(text) - 1; index >= 0; index--) {
        if (/\s/.test(String.fromCharCode(native._FPDFText_GetUnicode(text, index)))) continue
        if (!native._FPDFText_GetCharBox(text, index, out, out + 8, out + 16, out + 24)) continue
        const [left = 0, right = 0, bottom = 0, top = 0] = new Float64Array(native.HEAPU8.buffer, out, 4)
        letters.push([(left + right) / 2, (bottom + top) / 2])
      }
      native._FPDFText_ClosePage(text)
      native._FPDF_ClosePage(page)
      return letters
    },
    close() {
      native.wasmExports.free(out)
      document.destroy()
    },
  }
}
