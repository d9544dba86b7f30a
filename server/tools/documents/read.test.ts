import { deflateSync } from 'node:zlib'
import { strToU8, zipSync } from 'fflate'
import jpeg from 'jpeg-js'
import { afterAll, describe, expect, test } from 'vitest'
import { textOf } from '#core/run/message.ts'
import { systemClock } from '#server/system/clock.ts'
import { excel, office, p, packedPdf, pdf, rels, SCAN, word, words } from '#test/support/documents.ts'
import { ROOT } from '#test/support/harness.ts'
import { createDocuments } from './read.ts'

const documents = createDocuments(ROOT, systemClock)
afterAll(documents.close)
const open = (bytes, name = 'f', page = undefined) =>
  documents.read(Buffer.from(bytes), name, { page, storeBlob: () => 'h' })
const read = async (...given) => textOf((await open(...given)).parts)

describe('text', () => {
  test.each([
    ['a BOM and CRLF', '\ufeffZoë\r\n文\r\n'],
    ['CR alone', 'Zoë\r文\r'],
    ['UTF-16', Buffer.from('\ufeffZoë\r\n文\r\n', 'utf16le')],
    ['big-endian UTF-16', Buffer.from('\ufeffZoë\n文\n', 'utf16le').swap16()],
  ])('saved with %s reads like a clean file', async (_, bytes) => {
    expect(await open(bytes)).toEqual({ parts: [{ type: 'text', text: 'Zoë\n文\n' }], pages: 1, kind: 'text' })
  })

  test('in an older encoding is read, and a damaged byte is pointed out', async () => {
    expect(await read(Buffer.from('Un caf\xe9 co\xfbte 3 \x80', 'latin1'))).toBe('Un café coûte 3 €')
    const shiftJis = Buffer.from('8fa495692c90940a97d18ce72c330a8a602c350a8f9190d02c38', 'hex')
    expect(await read(shiftJis)).toBe('商品,数\n林檎,3\n柿,5\n書籍,8')
    expect(await read(Buffer.from([0xef, 0xbb, 0xbf, 0x61, 0xff]))).toMatch(/not UTF-8.*\na\ufffd$/)
  })

  test.each(['Привет, как дела у вас сегодня?', 'Grüße aus Köln, schön übermäßig', '東京都の天気は晴れです。明日も'])(
    'in UTF-8 with a few damaged bytes keeps its letters: %s',
    async (line) => {
      const bytes = Buffer.concat(
        Array(4)
          .fill([Buffer.from(line), Buffer.from('\xe9\n', 'latin1')])
          .flat(),
      )
      expect(await read(bytes)).toContain(`${line}\ufffd\n`.repeat(4))
    },
  )

  test.each([
    ['lines', 'some line\n'.repeat(10_000)],
    ['one line of emoji', `x${'🎻'.repeat(50_000)}`],
  ])('of %s is paged with nothing lost', async (_, whole) => {
    const pages = await Promise.all([1, 2, 3].map((page) => read(whole, 'f', page)))
    expect(pages.every((page) => page.length < 50_000 && page.isWellFormed())).toBe(true)
    expect(pages[0]).toContain('"page": 2')
    expect(pages.map((page) => page.replace(/\n\[Page \d of 3.*\]$/, '')).join('')).toBe(whole)
    await expect(read(whole, 'f', 4)).rejects.toThrow('it has 3 pages')
  })

  test('of over a megabyte is paged with nothing lost, and with no part of a secret', async () => {
    const whole = `${'x'.repeat(35_996)}sk-secret${'🎻'.repeat(50_000)}${'Köln 東京\r\n'.repeat(70_000)}`
    const [bytes, redact] = [Buffer.from(whole), (text) => text.replaceAll('sk-secret', '#')]
    let joined = ''
    for (let page = 1, pages = 1; page <= pages; page++) {
      const part = await documents.read(bytes, 'f', { page, redact })
      joined += textOf(part.parts).replace(/\n\[Page \d+ of .*\]$/, '')
      pages = part.pages
    }
    expect(joined.replace('##', '#')).toBe(redact(whole).replaceAll('\r', ''))
  })
})

test('an image is kept, with the type that its bytes have', async () => {
  const gif = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64')
  const { kind, parts } = await open(gif, 'wrong.png')
  expect([kind, parts[1]]).toEqual(['image', { type: 'image', blob: 'h', mediaType: 'image/gif' }])
})

test('a photo that is too large for a model is scaled down, the right way up', async () => {
  // Its left half is white. Its Exif data says to turn it clockwise, which brings that half to the top.
  const data = Buffer.alloc(9000 * 40 * 4).map((_, at) => (at % 36_000 < 18_000 ? 255 : 0))
  const exifBuffer = Buffer.from('4578696600004d4d002a00000008000101120003000000010006000000000000', 'hex')
  const photo = jpeg.encode({ width: 9000, height: 40, data, exifBuffer }).data
  let copy = { width: 0, height: 0, data: [] }
  const storeBlob = (bytes) => {
    copy = jpeg.decode(bytes)
    return 'h'
  }
  expect(textOf((await documents.read(photo, 'a.jpg', { storeBlob })).parts)).toContain('smaller copy')
  expect([copy.width, copy.height, copy.data[0] > 200, copy.data.at(-2) < 50]).toEqual([11, 2500, true, true])
})

test('a PDF marks each page that is a scan', async () => {
  const file = Buffer.from(pdf([words('Total 12'), SCAN, `${SCAN} ${words('Scanned')}`]))
  expect((await documents.readText(file, 'f')).split('\n\n')).toEqual([
    '[PDF page 1]\nTotal 12',
    expect.stringMatching(/^\[PDF page 2\]\n.*scan.*NOT read/),
    expect.stringMatching(/^\[PDF page 3\]\nScanned\n.*scan.*NOT read/),
  ])
})

test('Word keeps headings, tables, links and notes, and drops what a tracked change deleted', async () => {
  const body = `<w:p><w:pPr><w:pStyle w:val="Heading2"/><w:tabs><w:tab/></w:tabs></w:pPr><w:t>R&amp;D</w:t></w:p>
    <w:p><w:del><w:delText>5</w:delText></w:del><w:ins><w:t>6</w:t></w:ins><w:tab/>
    <w:hyperlink r:id="hyperlink1"><w:t>site</w:t></w:hyperlink><w:footnoteReference w:id="2"/></w:p>
    <w:tbl><w:tr><w:tc><w:gridSpan w:val="2"/>${p('wide')}</w:tc><w:tc>${p('a')}${p('b')}</w:tc></w:tr></w:tbl>
    <mc:Choice>${p('box')}</mc:Choice><mc:Fallback>${p('box')}</mc:Fallback>`
  const file = word(body, {
    'word/_rels/document.xml.rels': rels({ hyperlink1: 'https://example.com/', footnotes: 'notes.xml' }),
    'word/notes.xml': `<all><w:footnote w:type="separator" w:id="0"/><w:footnote w:id="2">${p('Net')}</w:footnote></all>`,
  })
  expect(await read(file)).toBe(
    '## R&D\n6\tsite <https://example.com/>[footnote 2]\n| wide | | a b |\n\nbox\n\n[footnotes]\n[footnote 2]: Net',
  )
})

test('PowerPoint comes in the order shown, with notes and unread pictures', async () => {
  const file = office('ppt/presentation.xml', {
    'ppt/presentation.xml': '<all><p:sldId id="9" r:id="slide2"/><p:sldId id="8" r:id="slide1"/></all>',
    'ppt/_rels/presentation.xml.rels': rels({ slide1: 'slides/1.xml', slide2: 'slides/2.xml' }),
    'ppt/slides/1.xml': '<a:blip/>',
    'ppt/slides/2.xml': p('Hello'),
    'ppt/slides/_rels/2.xml.rels': rels({ notesSlide: '../notes.xml' }),
    'ppt/notes.xml': `<all>${p('Smile')}<a:fld type="slidenum"><a:t>1</a:t></a:fld></all>`,
  })
  expect(await read(file)).toBe('[Slide 1]\nHello\n\n[Notes of slide 1]\nSmile\n\n[Slide 2]\n[picture, not read]')
})

describe('Excel', () => {
  test.each([
    ['<c s="1"><v>46082</v></c>', '2026-03-01'],
    ['<c s="2"><v>46082.5625</v></c>', '2026-03-01 13:30:00'],
    ['<c s="3"><v>0.34375</v></c>', '08:15:00'],
    ['<c s="4"><v>0.07</v></c>', '7%'],
    ['<c s="5"><v>1.25</v></c>', '30:00:00'],
    ['<c s="6"><v>501</v></c>', '00501'],
    ['<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>', '0.3'],
    ['<c><f>SUM(B:B)</f><v/></c>', '[formula never calculated: =SUM(B:B)]'],
    ['<c t="s"><v>0</v></c>', '東京'],
    ['<c t="s"><v>1</v></c>', '"a|b"'],
    ['<c t="inlineStr"><is><t>a_x000A_b</t></is></c>', '"a\\nb"'],
    ['<c t="b"><v>0</v></c>', 'FALSE'],
    ['<c t="e"><v>#DIV/0!</v></c>', '#DIV/0!'],
  ])('shows %s as %s', async (cell, shown) => {
    expect(await read(excel(`<row>${cell}</row>`))).toBe(`[Sheet "Q1"]\nA1=${shown}`)
  })

  test('counts dates from 1904 where the workbook does', async () => {
    const file = excel('<row><c s="1"><v>44620</v></c></row>', '<workbookPr date1904="1"/>')
    expect(await read(file)).toContain('A1=2026-03-01')
  })

  test('keeps each cell at its address, however far apart', async () => {
    const rows = `<row r="3"><c r="B3"><v>1</v></c><c r="C3" s="1"/><c r="AA3"><v>2</v></c></row>
      <row r="1048576"><c r="XFD1048576"><v>3</v></c></row>`
    expect(await read(excel(rows))).toBe('[Sheet "Q1"]\nB3=1 | AA3=2\nXFD1048576=3')
  })
})

test('a file that takes too long, or whose reader is stopped, is given up, and the next one is read', async () => {
  const timers = new Map()
  const after = (ms, callback) => {
    timers.set(ms, callback)
    return () => {}
  }
  const timed = createDocuments(ROOT, { now: Date.now, after })
  const slow = packedPdf(deflateSync(Buffer.alloc(2 ** 25, 'q Q ')))
  const stop = new AbortController()
  const stopped = timed.read(slow, 'a.pdf', { signal: stop.signal })
  const late = timed.read(slow, 'b.pdf')
  const next = timed.read(word(p('Next')), 'c.docx')
  timers.get(120_000)()
  await expect(late).rejects.toThrow('b.pdf takes more than 120 seconds to read')
  stop.abort(new Error('Stopped.'))
  await expect(stopped).rejects.toThrow('Stopped.')
  expect(textOf((await next).parts)).toBe('Next')
  timed.close()
})

describe('a file that cannot be read is refused with its name and the cause', () => {
  function declaringSize(size) {
    const file = word(p('x'.repeat(1e6)))
    file.writeUInt32LE(size, file.lastIndexOf('PK\x01\x02') + 24)
    return file
  }
  const key = `<${'00'.repeat(32)}>`
  const locked = `/ID[${key}${key}]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>`

  test.each([
    ['binary', () => Buffer.from([1, 0, 2]), /binary file/],
    ['too large', () => Buffer.alloc(51 * 2 ** 20), /larger than 50 MB/],
    ['a locked PDF', () => pdf([words('x')], { trailer: locked }), /has a password/],
    ['a damaged image', () => Buffer.from('ffd8ff', 'hex'), /damaged/],
    ['a damaged PDF', () => '%PDF-1.4\nnothing', /damaged/],
    ['a cut-off PDF', () => pdf([words('x')]).slice(0, -60), /damaged.*cut off/],
    ['a cut-off old Office file', () => Buffer.from('d0cf11e0a1b11ae1', 'hex'), /damaged/],
    ['a cut-off Word file', () => word(p('x')).subarray(0, 200), /damaged/],
    [
      'a changed byte',
      () => Buffer.from(word(p('ten'), {}, 0).toString('latin1').replace('>ten', '>two'), 'latin1'),
      /checksum/,
    ],
    ['another zip', () => zipSync({ a: strToU8('x') }), /zip archive/],
    ['a zip bomb', () => declaringSize(2 ** 30), /more than 100 MB/],
    ['a zip bomb that lies', () => declaringSize(100), /damaged/],
  ])('%s', async (_, make, reason) => {
    const refusal = await open(make(), 'report.x').catch((error) => error)
    expect(refusal.message).toMatch(reason)
    expect(refusal.message).toMatch(/^report\.x /)
  })
})
