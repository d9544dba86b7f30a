import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { pdf } from '../support/documents.ts'
import { sandbox } from '../support/harness.ts'

const LINES = [
  'Invoice 48213 for the month of March',
  'The tenant shall pay the whole rent before the first working day',
  'Total due 1250.75',
]

/** A PDF with nothing but a picture of `LINES` on each page. The second lies on its side, and the third is upside down. */
function scanOf(tutti) {
  tutti.write('typed.pdf', pdf([`BT /F 14 Tf 24 TL 50 700 Td ${LINES.map((line) => `(${line}) '`).join(' ')} ET`]))
  const options = { cwd: tutti.folder, env: tutti.env, stdio: 'pipe' } as const
  const picture = execFileSync('pdftoppm', ['-jpeg', '-gray', '-r', '144', 'typed.pdf'], options).toString('latin1')
  const image = `/Subtype/Image/Width 1200/Height 1600/BitsPerComponent 8/ColorSpace/DeviceRGB/Filter/DCTDecode`
  const object = `9 0 obj\n<<${image}/Length ${picture.length}>>\nstream\n${picture}\nendstream\nendobj\n`
  const file = pdf(['600 0 0 800 0 0 cm /X Do', '0 450 -600 0 600 200 cm /X Do', '-600 0 0 -800 600 800 cm /X Do'])
    .replaceAll('/Resources<<', '/Resources<</XObject<</X 9 0 R>>')
    .replace('trailer', () => `${object}trailer`)
  return Buffer.from(file, 'latin1')
}

function expectEveryPage(text) {
  const pages = text.split('[PDF page ').slice(1)
  expect(pages).toHaveLength(3)
  for (const page of pages) {
    expect(page).toContain('by OCR, which may misread')
    for (const line of LINES) expect(page.replace(/ +/g, ' ')).toContain(line)
  }
}

test('a model that takes no images gets what Tesseract reads in a scan', { timeout: 120_000 }, async () => {
  await using tutti = sandbox()
  const model = await tutti.provider(({ body }) =>
    JSON.stringify(body).includes('image_url') ? { status: 400, text: 'This model does not support images.' } : 'Paid',
  )
  tutti.write('scan.pdf', scanOf(tutti))
  const file = tutti.write('a.tutti.json', { steps: [{ id: 'a', instructions: 'Pay it.', reads: ['scan.pdf'] }] })
  const runId = await tutti.run(file, '--wait')
  expect(await tutti.api.runs.result.query({ runId })).toMatchObject({ outcome: 'completed', result: 'Paid' })
  expectEveryPage(JSON.stringify(model.requests.at(-1).body))
})

test('a tool step gets what Tesseract reads in a scan', { timeout: 120_000 }, async () => {
  await using tutti = sandbox()
  tutti.write('scan.pdf', scanOf(tutti))
  const step = { id: 'a', type: 'tool', tool: 'read_file', with: { path: 'scan.pdf' } }
  const runId = await tutti.run(tutti.write('a.tutti.json', { steps: [step] }), '--wait')
  expectEveryPage((await tutti.api.runs.result.query({ runId })).result)
})
