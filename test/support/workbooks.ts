import { burn } from '@kenjiuno/msgreader/lib/Burner.js'
import { office } from './documents.ts'

/** A compound file, as `.xls` and `.msg` files are. An object is a folder. */
export function compound(streams: object) {
  const entries = []
  function add(name: string, content, type = Buffer.isBuffer(content) ? 2 : 1) {
    const entry = {
      name,
      type,
      length: type === 2 ? content.length : 0,
      binaryProvider: () => new Uint8Array(content),
      children: [],
    }
    const index = entries.push(entry) - 1
    if (type !== 2) entry.children = Object.entries(content).map(([inner, each]) => add(inner, each))
    return index
  }
  add('Root Entry', streams, 5)
  return Buffer.from(burn(entries))
}

/** A number takes two bytes, and a string is text of one byte a letter. */
export function record(id: number, ...fields: (number | string | Buffer)[]) {
  const bytesOf = (field) =>
    typeof field === 'number' ? Buffer.from([field, field >> 8]) : Buffer.from(field, 'latin1')
  const data = Buffer.concat(fields.map(bytesOf))
  return Buffer.concat([bytesOf(id), bytesOf(data.length), data])
}
const text = (letters: string) => [letters.length, `\0${letters}`]
const double = (value: number) => Buffer.from(Float64Array.of(value).buffer)
const part = (...records: Buffer[]) => Buffer.concat([record(0x809, 0x600, 0), ...records, record(0x0a)])

/** It has a hidden sheet, a text that is cut by a record's end, a formula that was filled down, and a hidden row. */
export function xls(more: Buffer[] = []) {
  const old = part(record(0x204, 0, 0, 0, ...text('stale')))
  const march = part(
    record(0x208, 1, 0, 0, 0, 0, 0, 0x20, 0),
    ...['name', 'day', 'zip', 'price', 'label'].map((name, column) => record(0x204, 0, column, 0, ...text(name))),
    record(0xfd, 1, 0, 0, 0, 0),
    record(0xbd, 1, 1, 1, (46082 << 2) | 2, 46082 >> 14, 2, (1234 << 2) | 2, 0, 2),
    record(0x203, 1, 3, 3, double(1234.567)),
    record(0x06, 1, 4, 0, 0, 0, 0, 0xffff),
    record(0x4bc, 0),
    record(0x207, ...text('a  b')),
    ...more,
  )
  const globals = (start: number) =>
    part(
      record(0x41e, 164, ...text('00000')),
      record(0x41e, 165, ...text('"£"0.00')),
      ...[0, 14, 164, 165].map((format) => record(0xe0, 0, format)),
      record(0x85, start, 0, 1, '\x03\0Old'),
      record(0x85, start + old.length, 0, 0, '\x05\0March'),
      record(0xfc, 1, 0, 1, 0, 6, '\0Tea '),
      record(0x3c, '\x01', Buffer.from('東京', 'utf16le')),
    )
  return compound({ Workbook: Buffer.concat([globals(globals(0).length), old, march]) })
}

/** It holds the same as `xls`, in rows that are grouped or printed on each page. */
export function ods() {
  const cell = (shown: string, value = 'o:value-type="string"') =>
    `<t:table-cell ${value}><x:p>${shown}</x:p></t:table-cell>`
  const values = [
    cell('Tea <x:span>東</x:span>京'),
    cell('1/3/26', 'o:value-type="date" o:date-value="2026-03-01"'),
    cell('01234', 'o:value-type="float" o:value="1234"'),
    cell('£1,234.57', 'o:value-type="currency" o:value="1234.567"'),
    cell('a <x:s/>b'),
  ]
  const headings = ['name', 'day', 'zip', 'price', 'label'].map((name) => cell(name))
  return office('', {
    mimetype: 'application/vnd.oasis.opendocument.spreadsheet',
    'META-INF/manifest.xml': '<manifest/>',
    'content.xml': `<all><s:style s:name="h"><s:table-properties t:display="false"/></s:style>
      <t:table t:name="Old" t:style-name="h"><t:table-row>${cell('stale')}</t:table-row></t:table>
      <t:table t:name="March"><t:table-header-rows><t:table-row>${headings.join('')}</t:table-row></t:table-header-rows>
      <t:table-row-group><t:table-row t:visibility="collapse">${values.join('')}</t:table-row></t:table-row-group>
      <t:table-row t:number-rows-repeated="1048574"><t:table-cell t:number-columns-repeated="16384"/></t:table-row></t:table></all>`,
  })
}
