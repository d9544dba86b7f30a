import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import jpeg from 'jpeg-js'
import utif from 'utif2'
import { afterAll, expect, test } from 'vitest'
import { textOf } from '#core/run/message.ts'
import { tablesNamedIn } from '#core/tables/sql.ts'
import { systemClock } from '#server/system/clock.ts'
import { office, pdf, words } from '#test/support/documents.ts'
import { ROOT } from '#test/support/harness.ts'
import { compound, ods, record, xls } from '#test/support/workbooks.ts'
import { splitPages } from './marks.ts'
import { createDocuments } from './read.ts'

const documents = createDocuments(ROOT, systemClock)
const folder = mkdtempSync(join(tmpdir(), 'tutti-older-'))
afterAll(() => {
  documents.close()
  rmSync(folder, { recursive: true })
})

function query(sql, bytes) {
  const tables = tablesNamedIn(sql).map((each) => ({ ...each, relative: each.path, absolute: join(folder, each.path) }))
  writeFileSync(tables[0].absolute, bytes)
  return documents.queryTables({ sql, tables })
}

test.each([
  ['b.xls', xls()],
  ['b.ods', ods()],
])('%s is read and queried as an .xlsx file is', async (name, bytes) => {
  expect((await documents.readText(bytes, name)).split('\n').slice(-6)).toEqual([
    '[Sheet "Old", hidden]',
    'A1=stale',
    '',
    '[Sheet "March"]',
    'A1=name | B1=day | C1=zip | D1=price | E1=label',
    '[hidden row] A2=Tea 東京 | B2=2026-03-01 | C2=01234 | D2=£1234.567 | E2=a  b',
  ])
  expect((await query(`select * from "${name}"`, bytes)).rows).toEqual([
    { name: 'Tea 東京', day: '2026-03-01', zip: '01234', price: 1234.567, label: 'a  b' },
  ])
  await expect(query(`select * from "${name}#May"`, bytes)).rejects.toThrow('It has "Old" and "March"')
})

test('an OpenDocument text has its comments, hidden words and raised digits marked', async () => {
  const prefixes = ['office', 'style', 'text'].map((n) => `xmlns:${n}="urn:oasis:names:tc:opendocument:xmlns:${n}:1.0"`)
  const style = (name, look) =>
    `<style:style style:name="${name}" style:family="text"><style:text-properties ${look}/></style:style>`
  const file = office('', {
    mimetype: 'application/vnd.oasis.opendocument.text',
    'content.xml': `<office:document-content ${prefixes.join(' ')} xmlns:dc="http://purl.org/dc/elements/1.1/">
      <office:automatic-styles>${style('H', 'text:display="none"')}${style('U', 'style:text-position="super 58%"')}</office:automatic-styles>
      <office:body><office:text><text:p>Total 900<office:annotation><dc:creator>1</dc:creator><dc:date>2026-03-01</dc:date><text:p>90</text:p><text:p>R&amp;D</text:p></office:annotation>, 10<text:span text:style-name="U">3</text:span> <text:span text:style-name="H">not</text:span> due</text:p></office:text></office:body></office:document-content>`,
  })
  const [, text] = (await documents.readText(file, 'a.odt')).replaceAll('\\', '').split('\n')
  expect(text).toBe('Total 900[comment: 90 R&D], 10^3 [hidden text: not] due')
})

test('a model is not told that equations are left out where it gets them', async () => {
  const rtf = '{\\rtf1 Half {\\mmath{\\*\\moMath{\\mf{\\mnum{\\mr 1}}{\\mden{\\mr 2}}}}}\\par}'
  const [note, text] = (await documents.readText(Buffer.from(rtf), 'a.rtf')).split('\n')
  expect([note.includes('equations'), text]).toEqual([false, 'Half $\\frac{1}{2}$'])
})

test('the note on an RTF file names what is lost, and casts no doubt on digits that are marked', async () => {
  const rtf = '{\\rtf1{\\footer Draft\\par}10{\\super 3} is {\\v not }102\\par}'
  const [note, text] = (await documents.readText(Buffer.from(rtf), 'a.rtf')).split('\n')
  expect(text).toBe('10^3 is not 102')
  expect(note).toMatch(/footers are not read\. Hidden text may read as ordinary text\.]$/)
})

test('a .doc file has its deletions, raised digits, comments and text boxes', async () => {
  const [body, comments, boxes] = ['You may not use 103 g.\x05\r', '\x05Too much\r', '\x13 PAGE \x14Box\x15\r']
  const text = body + comments + boxes
  const [textAt, pageAt] = [1024, 1536]
  const document = Buffer.alloc(4096)
  const numbers = (...values) => Buffer.from(Uint32Array.from(values).buffer)
  document.writeUInt32LE(0xc1a5ec)
  numbers(body.length, 0, 0, 0, comments.length, 0, boxes.length).copy(document, 0x4c)
  numbers(0, 12).copy(document, 0xfa)
  numbers(12, 21).copy(document, 0x1a2)
  document.write(text, textAt, 'latin1')
  // The page has five runs. The second is deleted, and says after that that it is not struck out. The fourth is raised.
  numbers(...[0, 8, 12, 18, 19, text.length].map((at) => textAt + at)).copy(document, pageAt)
  document.set([0, 100, 0, 110, 0], pageAt + 24)
  document.set([6, 0x00, 0x08, 0x81, 0x37, 0x08, 0], pageAt + 200)
  document.set([3, 0x48, 0x2a, 1], pageAt + 220)
  document[pageAt + 511] = 5
  const [two, pages] = [Buffer.alloc(2), numbers(textAt, textAt + text.length, pageAt / 512)]
  const pieces = [Buffer.of(2), numbers(16, 0, text.length), two, numbers(0x40000000 + 2 * textAt), two]
  const file = compound({ WordDocument: document, '0Table': Buffer.concat([pages, ...pieces]) })
  expect((await documents.readText(file, 'a.doc')).split('\n').filter(Boolean)).toEqual([
    '[In this format, pictures, charts and equations are not read.]',
    'You may ~~not~~ use 10^3 g.[comment 1]',
    '[text boxes]',
    'Box',
    '[comments]',
    '[comment 1]: Too much',
  ])
})

test('a file of Word 95 is refused for its age', async () => {
  const file = compound({ WordDocument: Buffer.alloc(4096, 'dca56800', 'hex') })
  await expect(documents.readText(file, 'a.doc')).rejects.toThrow('a.doc is from Word 95 or before. Save it as .docx.')
})

test('an .xls file has its comments and links', async () => {
  const address = Buffer.from('https://example.com/\0', 'utf16le')
  const link = [Buffer.alloc(20), 3, 0, 0xc9e0, 0x79ea, Buffer.alloc(12), address.length, 0, address]
  const file = xls([
    record(0x5d, 0x15, 0x12, 0x19, 7),
    record(0x1b6, 0, 0, 0, 0, 0, 6),
    record(0x3c, '\0Net '),
    record(0x3c, '\x01', Buffer.from('東京', 'utf16le')),
    record(0x3c, Buffer.alloc(16)),
    record(0x1c, 1, 3, 0, 7),
    record(0x1b8, 1, 1, 0, 0, ...link),
  ])
  expect((await documents.readText(file, 'b.xls')).split('\n').slice(-2)).toEqual([
    '[comment on D2: Net 東京]',
    '[A2 links to https://example.com/]',
  ])
})

test('a web page under the name of a workbook is not queried as text', async () => {
  await expect(query('select * from "w.xls"', '<table><tr><td>1,2</td></tr></table>')).rejects.toThrow('is a web page')
})

test("Outlook's .msg gives its headers, its body and its attachments", async () => {
  const texts = (fields) =>
    Object.fromEntries(
      Object.entries(fields).map(([tag, text]) => [`__substg1.0_${tag}001F`, Buffer.from(text, 'utf16le')]),
    )
  const message = compound({
    ...texts({
      '0037': 'Köln 東京',
      '0C1A': 'Billing',
      '0C1F': 'billing@example.com',
      1000: 'Für Sie.\r\nPay by Friday.',
    }),
    '__recip_version1.0_#00000000': texts({ 3001: 'Office', '39FE': 'office@example.com' }),
    '__attach_version1.0_#00000000': {
      ...texts({ 3707: 'a.pdf' }),
      '__substg1.0_37010102': Buffer.from(pdf([words('Total 12')])),
    },
  })
  expect(await documents.readText(message, 'no ending')).toBe(
    'From: Billing <billing@example.com>\nTo: Office <office@example.com>\nSubject: Köln 東京\n\nFür Sie.\nPay by Friday.\n\n[Attachment "a.pdf"]\n[PDF page 1]\nTotal 12',
  )
  await expect(documents.readText(message.subarray(0, -1500), 'cut.msg')).rejects.toThrow('damaged')
})

test('each page of a TIFF becomes an image, five at a time', async () => {
  // Every page shows the same bytes, which follow the tags, in a width of its own.
  const page = (width) => ({ t256: [width], t257: [1], t258: [8], t259: [1], t262: [1], t273: [2000], t279: [width] })
  const tiff = Buffer.alloc(2008, 0)
  Buffer.from(utif.encode([2, 3, 4, 5, 6, 7].map(page))).copy(tiff)
  tiff[2000] = 255
  const widths = []
  const storeBlob = (bytes) => String(widths.push(jpeg.decode(bytes).width))
  const second = await documents.read(tiff, 'fax.tif', { storeBlob, page: 2 })
  expect(textOf(second.parts)).toContain('[Scanned page 6]')
  await documents.read(tiff, 'fax.tif', { storeBlob })
  expect(widths).toEqual([7, 2, 3, 4, 5, 6])
  expect(splitPages(await documents.readText(tiff, 'fax.tif')).at(-1)?.page).toBe(6)
  await expect(documents.read(tiff, 'fax.tif')).rejects.toThrow('looks like a scan')
})
