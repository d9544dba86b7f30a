import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, describe, expect, test, vi } from 'vitest'
import { textOf } from '#core/run/message.ts'
import { withoutImages } from '#server/providers/without-images.ts'
import { systemClock } from '#server/system/clock.ts'
import { excel, office, p, pdf, rels, SCAN, word, words } from '#test/support/documents.ts'
import { ROOT } from '#test/support/harness.ts'
import { listFilesTool } from '../files/list.ts'
import { readFileTool } from '../files/read.ts'
import { searchFilesTool } from '../files/search.ts'
import { hasText, splitPages } from './marks.ts'
import { createDocuments } from './read.ts'

const documents = createDocuments(ROOT, systemClock)
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'tutti-reading-')))
afterAll(() => {
  documents.close()
  rmSync(folder, { recursive: true })
})
const open = (bytes, name = 'f', more = {}) =>
  documents.read(Buffer.from(bytes), name, { storeBlob: () => 'h', ...more })
const read = async (...given) => textOf((await open(...given)).parts)
const run = (text, look = '') => `<w:r><w:rPr>${look}</w:rPr><w:t>${text}</w:t></w:r>`

test.each([
  [
    run('may ') + run('n', '<w:strike/>') + run('ot', '<w:strike/>') + run(' go', '<w:strike w:val="0"/>'),
    'may ~~not~~ go',
  ],
  [run('10') + run('2', '<w:vertAlign w:val="superscript"/>'), '10^2'],
  [run('old', '<w:vanish/>'), '[hidden text: old]'],
  ['<m:oMath><m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f></m:oMath>', '$\\frac{1}{2}$'],
  [
    `<w:tr><w:gridBefore w:val="1"/><w:tc><w:gridSpan w:val="2"/>${p('a')}</w:tc><w:tc><w:vMerge/></w:tc></w:tr>`,
    '| | a | | [as above] |',
  ],
  ['<a:r><a:rPr strike="sngStrike"/><a:t>not</a:t></a:r>', '~~not~~'],
])('%s reads %s', async (body, text) => {
  expect(await read(word(`<w:p>${body}</w:p>`))).toBe(text)
})

test('clauses have the numbers that Word shows', async () => {
  const level = (at, start, format, text) =>
    `<w:lvl w:ilvl="${at}"><w:start w:val="${start}"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`
  const clause = ([list, at]) =>
    `<w:p><w:pPr><w:ilvl w:val="${at}"/><w:numId w:val="${list}"/></w:pPr>${run('x')}</w:p>`
  const file = word(['10', '11', '11', '10', '11', '20'].map(clause).join(''), {
    'word/_rels/document.xml.rels': rels({ numbering: 'n.xml' }),
    'word/n.xml': `<all><w:abstractNum w:abstractNumId="0">${level(0, 7, 'decimal', '%1.')}${level(1, 1, 'lowerRoman', '%1(%2)')}</w:abstractNum>
      <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
      <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></all>`,
  })
  expect(await read(file)).toBe('7. x\n  7(i) x\n  7(ii) x\n8. x\n  8(i) x\n1. x')
})

test('a sheet keeps its currencies, hidden rows, links, comments and charts', async () => {
  const file = office('xl/w.xml', {
    'xl/w.xml': '<workbook><sheet name="S" r:id="worksheet"/></workbook>',
    'xl/_rels/w.xml.rels': rels({ worksheet: 's.xml', styles: 'y.xml' }),
    'xl/y.xml': '<all><numFmt numFmtId="164" formatCode="[$€-407]#,##0"/><cellXfs><xf numFmtId="164"/></cellXfs></all>',
    'xl/s.xml': '<all><row hidden="1"><c><v>1.5</v></c></row><hyperlink ref="A1" r:id="hyperlink"/></all>',
    'xl/_rels/s.xml.rels': rels({ hyperlink: 'https://example.com/', comments: 'c.xml', drawing: 'd.xml' }),
    'xl/c.xml': '<comment ref="A1"><t>Net</t></comment>',
    'xl/d.xml': '<c:chart r:id="chart"/>',
    'xl/_rels/d.xml.rels': rels({ chart: 'h.xml' }),
    'xl/h.xml':
      '<ser><tx><v>Tea</v></tx><cat><pt idx="1"><v>May</v></pt></cat><val><pt idx="1"><v>4</v></pt></val></ser>',
  })
  expect(await read(file)).toBe(
    '[Sheet "S"]\n[hidden row] A1=€1.5\n[A1 links to https://example.com/]\n[comment on A1: Net]\n[Chart]\nTea: May=4',
  )
})

test('words that are struck out or raised inside a cell are marked', async () => {
  const part = (text, look = '') => `<r><rPr>${look}</rPr><t>${text}</t></r>`
  const parts = part('may ') + part('not', '<strike/>') + part(' use 10') + part('2', '<vertAlign val="superscript"/>')
  expect(await read(excel(`<row><c><is>${parts}</is></c></row>`))).toContain('A1=may ~~not~~ use 10^2')
})

test('a PDF keeps a cell under its heading, with its fields and comments', async () => {
  const put = (x, y, text) => `BT /F 12 Tf ${x} ${y} Td (${text}) Tj ET `
  const table =
    put(50, 700, 'Item') + put(250, 700, 'In') + put(400, 700, 'Out') + put(50, 680, 'Tea') + put(400, 680, '5')
  const notes =
    '/Annots[<</Subtype/Widget/FT/Tx/T(sum)/V(41)/Rect[1 1 9 9]>><</Subtype/Text/Contents(Check)/Rect[1 1 9 9]>>]'
  const [, head, row, ...rest] = (await read(pdf([table]).replace('/MediaBox', `${notes}/MediaBox`))).split('\n')
  expect(row.indexOf('5')).toBe(head.indexOf('Out'))
  expect(rest.sort()).toEqual(['[comment: Check]', '[field "sum": 41]'])
})

test.each([
  ['a thin box', '77 703 16 0.6 re f', 'may ~~not~~ go'],
  ['a moved stroke', 'q 2 0 0 2 50 0 cm 0.3 w 13.5 351.7 m 29.5 351.7 l S Q', 'may ~~not go~~'],
  ['a stroke after a thick one', 'q 12 w 0 0 m 9 0 l S Q 77 703 m 93 703 l S', 'may ~~not~~ go'],
  ['a thick stroke', '12 w 50 703 m 109 703 l S', 'may not go'],
  ['a path that only clips', '77 703 16 0.6 re W n', 'may not go'],
  ['an underline', '77 698 16 0.6 re f', 'may not go'],
  ["a chart's grid", '10 703 m 500 703 l S', 'may not go'],
  ['a highlight', '77 697 16 13 re f', 'may not go'],
])('words in a PDF with %s', async (_, drawing, text) => {
  expect(await read(pdf([`${words('may not go')} ${drawing}`]))).toBe(`[PDF page 1]\n${text}`)
})

test('a line strikes out words on a turned page, and where one drawing of it is used twice', async () => {
  const turned = pdf([`0 1 -1 0 800 0 cm 1 0 0 1 0 -400 cm ${words('may not go')} 77 703 16 0.6 re f`])
  expect(await read(turned)).toContain('may ~~not~~ go')
  const line = '0 0 16 0.6 re f'
  const form = `9 0 obj\n<</Subtype/Form/BBox[0 0 20 2]/Length ${line.length}>>\nstream\n${line}\nendstream\nendobj\n`
  const file = pdf([`${words('may not go')} /X Do 1 0 0 1 77 703 cm /X Do`])
    .replace('/Resources<<', '/Resources<</XObject<</X 9 0 R>>')
    .replace('trailer', `${form}trailer`)
  expect(await read(file)).toContain('may ~~not~~ go')
})

test('a part of a Word file may begin with a byte order mark', async () => {
  const xml = `\ufeff<?xml version="1.0"?><w:document>${p('Köln')}</w:document>`
  expect(await read(word('', { 'word/document.xml': xml }))).toBe('Köln')
})

test('a PDF whose font names the wrong letters is marked, and counts as a scan', async () => {
  const clear =
    'The tenant shall pay the whole rent before the first working day of every month, and keep the garden tidy and the windows clean at all times'
  const swapped = (swap) => clear.replace(/\S/g, (letter) => String.fromCharCode(swap(letter.charCodeAt(0), letter)))
  const firstUses = [...new Set(clear.replaceAll(' ', ''))]
  const texts = [
    swapped((code) => code - 29),
    swapped((code) => code + 3),
    swapped((_, letter) => 33 + firstUses.indexOf(letter)),
    swapped((code) => 0xe0 + (code % 23)),
    clear,
    'Wszystkie strony przestrzegaja tych przepisów, a system przyjmuje tylko HTML oraz SMTP',
  ]
  const pages = texts.map((text) => `BT /F 4 Tf 50 700 Td <${Buffer.from(text, 'latin1').toString('hex')}> Tj ET`)
  const file = Buffer.from(pdf(pages, { font: '/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding' }))
  const marked = splitPages(await documents.readText(file, 'f')).map(({ text }) => /rubbish.*\n.*is a scan/.test(text))
  expect(marked).toEqual([true, true, true, true, false, false])
})

test.each([
  ['left', '50 700 Td (cd) Tj 16 0 Td /F 11 Tf (12) Tj 16 0 Td /F 12 Tf (ab) Tj'],
  ['right', '82 700 Td (ab) Tj -16 0 Td /F 11 Tf (12) Tj -16 0 Td /F 12 Tf (cd) Tj'],
])('an Arabic line that is drawn from the %s keeps the order of its words and ligatures', async (_, drawing) => {
  const table = '4 beginbfchar <61> <0645> <62> <06440627> <63> <0646> <64> <0645> endbfchar'
  const font = '/Subtype/Type1/BaseFont/Helvetica/ToUnicode 9 0 R'
  const object = `9 0 obj\n<</Length ${table.length}>>\nstream\n${table}\nendstream\nendobj\n`
  const file = pdf([`BT /F 12 Tf ${drawing} ET`], { font }).replace('trailer', `${object}trailer`)
  expect(await read(file)).toBe('[PDF page 1]\nلام 12 من')
})

test('a Japanese PDF is read through a standard character table', async () => {
  const font = `/Subtype/Type0/BaseFont/M/Encoding/UniJIS-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/M
    /CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>/FontDescriptor<</FontName/M/Flags 6>>>>]`
  expect(await read(pdf(['BT /F 12 Tf 50 700 Td <8ACB6C4266F8> Tj ET'], { font }))).toContain('請求書')
})

test('mail is decoded, with its attachments', async () => {
  const part = (headers, body) =>
    `--b\r\n${headers}\r\nContent-Transfer-Encoding: base64\r\n\r\n${Buffer.from(body).toString('base64')}\r\n`
  const body = part('Content-Type: text/html; charset=utf-8', '<p>Für Sie</p>')
  const attached = part('Content-Type: application/pdf; name="a.pdf"', pdf([words('Total 12')]))
  const mail = `Subject: =?ISO-8859-1?Q?K=F6ln?=\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n${body}${attached}--b--`
  expect(await read(mail, 'm.eml')).toBe('Subject: Köln\n\nFür Sie\n\n[Attachment "a.pdf"]\n[PDF page 1]\nTotal 12')
})

test.each([
  ['See the HTML.', '<p>You owe 450.</p><footer>Pay by Friday</footer>', /You owe 450.\s+Pay by Friday$/],
  ['You may not go.', '<p>You may <s>not</s> go.</p>', /may ~~not~~ go.$/],
  ['Tea: 4', '<table><tr><td><a href="https://example.com/a">Tea</a></td><td>4</td></tr></table>', /\nTea: 4$/],
])('a mail whose plain text is "%s" loses nothing that its HTML says', async (text, html, expected) => {
  const parts = `--b\nContent-Type: text/plain\n\n${text}\n--b\nContent-Type: text/html\n\n${html}\n--b--`
  expect(await read(`Subject: A\nContent-Type: multipart/alternative; boundary=b\n\n${parts}`, 'm.eml')).toMatch(
    expected,
  )
})

test('a file inside the body of a mail is read, unless it is a picture', async () => {
  const parts =
    '--b\nContent-Type: text/html\n\nHi\n--b\nContent-Type: text/csv; name=a.csv\nContent-ID: <a>\n\nTea,4\n--b--'
  expect(await read(`Subject: A\nContent-Type: multipart/related; boundary=b\n\n${parts}`, 'm.eml')).toContain('Tea,4')
})

test('digits that a character style raises in Word read as an exponent', async () => {
  const file = word(`<w:p>${run('10')}${run('3', '<w:rStyle w:val="Up"/>')}</w:p>`, {
    'word/_rels/document.xml.rels': rels({ styles: 's.xml' }),
    'word/s.xml': '<w:style w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>',
  })
  expect(await read(file)).toBe('10^3')
})

test.each([
  ['&#19978;', '上', '</w:style>'],
  ['a&quot;&lt;b', 'a&quot;&lt;b', '</w:style>'],
  ['Up', 'Up', '</w:style\n>'],
])('a Word style is found however its XML is spelled: %s', async (id, used, end) => {
  const file = word(`<w:p>${run('10')}${run('3', `<w:rStyle w:val="${used}"/>`)}</w:p>`, {
    'word/_rels/document.xml.rels': rels({ styles: 's.xml' }),
    'word/s.xml': `<w:styles><w:style w:styleId="${id}"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr>${end}</w:styles>`,
  })
  expect(await read(file)).toBe('10^3')
})

test('digits that are raised by hand in Word read as an exponent', async () => {
  const moved = (by, text) => `<w:r><w:rPr><w:position w:val="${by}"/></w:rPr><w:t>${text}</w:t></w:r>`
  expect(await read(word(`<w:p>${moved(1, '10')}${moved(8, '3')}</w:p>`))).toBe('10^3')
})

test('RTF says what it leaves out, and a stray NUL does not make text binary', async () => {
  expect(await read('{\\rtf1 10{\\super 2} {\\deleted old}\\par}')).toMatch(/^\[.* not read\..*\]\n10\\?\^2 ~~old~~$/)
  expect(hasText(await read('{\\rtf1 \\par}'))).toBe(false)
  expect(await read('{\\rtf1 10{\\up8\\loch 2}\\par}')).toMatch(/10\\?\^2$/)
  expect(await read(Buffer.from('Name,Stadt\nAnn\0,K\xf6ln\nJ\xfcrgen,M\xfcnchen', 'latin1'))).toContain('Ann␀,Köln')
})

test('scans come five at a time, and stop a model that has neither sight nor OCR', async () => {
  const file = pdf(Array(7).fill(SCAN))
  const pages = [await open(file), await open(file, 'f', { page: 2 })]
  expect(pages.map(({ parts }) => parts.filter(({ type }) => type === 'image').length)).toEqual([5, 2])
  await expect(documents.read(Buffer.from(file), 'f')).rejects.toThrow('looks like a scan')
  vi.stubEnv('PATH', '')
  const request = { messages: [{ role: 'user', parts: pages[0].parts }] }
  await expect(withoutImages(request, {}, String).finally(vi.unstubAllEnvs)).rejects.toThrow('takes no images')
})

describe('the file tools', () => {
  const redact = (text) => text.replaceAll('sk-secret', '[redacted]')
  const readDocument = (bytes, name, page, lines) => documents.read(bytes, name, { page, lines, redact })
  const signal = new AbortController().signal
  const context = {
    folder,
    home: join(folder, '.home'),
    attachments: [],
    signal,
    redact,
    readDocument,
    hashFile: () => 'h',
  }
  const call = async (tool, input) => textOf((await tool.run(input, context)).parts)
  function put(path, content) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), content)
  }

  test('skip what git ignores unless it is named, and say so', async () => {
    for (const path of ['.git/HEAD', 'build/a.log', 'src/a.log', 'src/b.log']) put(`repo/${path}`, 'needle')
    put('repo/.gitignore', 'build/\n*.log')
    put('repo/src/.gitignore', '!b.log')
    expect(await call(searchFilesTool, { pattern: 'needle' })).toMatch(
      /^repo\/src\/b.log:1: needle\n\[Skipped, as git ignores.*: repo\/build\/, repo\/src\/a.log\]$/,
    )
    expect(await call(listFilesTool, { path: 'repo/build' })).toBe('repo/build/a.log')
    expect(await call(listFilesTool, { glob: 'repo/build/**' })).toMatch(/^repo\/build\/a.log/)
  })

  test('give numbered lines, and match no part of a secret', async () => {
    put('a.txt', 'one\nsk-secret\nthree\n')
    expect(await call(readFileTool, { path: 'a.txt', lines: '2-9' })).toBe('2: [redacted]\n3: three')
    await expect(call(readFileTool, { path: 'a.txt', lines: '4' })).rejects.toThrow('it has 3 lines')
    expect(await call(searchFilesTool, { pattern: 'sk-s', glob: '*.txt' })).toMatch(/^No matches/)
  })

  test('page and search a file over 50 MB', async () => {
    put(
      'big.csv',
      `${'x'.repeat(35_996)}sk-secret${'y'.repeat(9000)}\n${`${'é'.repeat(500)}\n`.repeat(53_000)}needle\n`,
    )
    expect(await call(readFileTool, { path: 'big.csv' })).toMatch(/x\[redacted\]\n\[Page 1 of 1475\./)
    expect(await call(readFileTool, { path: 'big.csv', page: 2 })).toMatch(/^\[redacted\]y/)
    expect(await call(readFileTool, { path: 'big.csv', lines: '53002' })).toBe('53002: needle')
    expect(await call(searchFilesTool, { pattern: 'needle', path: 'big.csv' })).toBe('big.csv:53002: needle')
  })
})
