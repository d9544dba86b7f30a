/** A page or a slide, or the whole of a file that has neither. */
export interface PageText {
  page?: number
  /** The number of its first line in the whole text. */
  line: number
  text: string
}

const PAGE_MARK = /^\[(?:PDF page|Scanned page|Slide) (\d+)[\],]/

/** Splits a document's text at the lines that begin its pages. */
export function splitPages(text: string): PageText[] {
  if (!PAGE_MARK.test(text)) return [{ line: 1, text }]
  const pages: PageText[] = []
  for (const [index, line] of text.split('\n').entries()) {
    const last = pages.at(-1)
    // A page may quote such a line, so only the mark of the next page counts.
    if (last && Number(PAGE_MARK.exec(line)?.[1]) !== pages.length + 1) last.text += `\n${line}`
    else pages.push({ page: pages.length + 1, line: index + 1, text: line })
  }
  return pages
}

/** This line stands in the text for each scan, in their order. */
export const SCAN_MARK = '[This is a scan or a picture. Its text was NOT read.]'

/** Takes out the marks of content that was not read. */
export function withoutMarks(text: string): string {
  return text.replace(/\[[^[\]\n]*not read\.?\]|^\[In this format, .*\]/gi, '')
}

/** Whether a text holds anything but the marks of pages and of content that was not read. */
export function hasText(text: string): boolean {
  return /^(?!\[(PDF page|Scanned page|Slide) \d+\]$).*?[^\s|]/m.test(withoutMarks(text))
}
