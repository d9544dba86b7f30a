// Uses each library that loads late once, through what users install. test/examples.test.ts does the same for the
// examples, which use the browser and mail, and apps.test.ts for desktop apps.
import { once } from 'node:events'
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { chromium } from '@playwright/test'
import { imageSize } from 'image-size'
import { spawn as spawnOnTerminal } from 'node-pty'
import utif from 'utif2'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { findChromium } from '../../scripts/chromium.ts'
import { addClaude, installAgent } from '../coding/install.ts'
import { expectFormat1Opens } from '../formats/format-1.ts'
import { batchService } from '../support/batch-service.ts'
import { p, pdf, SCAN, word, words } from '../support/documents.ts'
import { ROOT, type Sandbox, sandbox, until } from '../support/harness.ts'
import { folderForSuite, INSTALLS, npmInstall } from '../support/installed.ts'
import { httpMock } from '../support/mcp-mock.ts'
import { pairPhone } from '../support/phone.ts'
import { png } from '../support/png.ts'
import { receiver } from '../support/receiver.ts'
import { site } from '../support/site.ts'
import type { Script, StandIn } from '../support/stand-in.ts'
import { compound, xls } from '../support/workbooks.ts'

vi.setConfig({ testTimeout: 120_000, hookTimeout: 300_000 })

async function expectDemo(box) {
  await box.ok('demo', '--out', 'demo.json')
  const { outcome, outputs } = JSON.parse(box.read('demo.json'))
  expect(outcome).toBe('completed')
  expect(readFileSync(outputs.at(-1), 'utf8')).not.toBe('')
}

let workflows = 0
async function resultOf(box, workflow, ...args) {
  const runId = await box.run(box.write(`w${++workflows}.tutti.json`, workflow), '--wait', ...args)
  return JSON.parse(await box.ok('status', runId)).result
}

/** The sandbox needs the system's programs, so this folder for PATH has a link to each of them but Node. */
function programsButNode(folder) {
  mkdirSync(folder)
  for (const name of readdirSync('/usr/bin'))
    if (!name.startsWith('node')) symlinkSync(join('/usr/bin', name), join(folder, name))
  return folder
}

describe.each(Object.entries(INSTALLS))('%s', (name, install) => {
  const folder = folderForSuite()
  const isExecutable = name === 'the executable'
  let program: string
  let box: Sandbox
  let model: StandIn
  let script: Script
  const code = (run, access = {}, ...args) =>
    resultOf(box, { access, steps: [{ id: 'a', type: 'code', run }] }, ...args)

  /** Gives what an agent is told for these calls. */
  async function called(calls, access = {}) {
    script = ({ turn }) => (turn ? 'Done.' : { calls: calls.map(([name, input]) => ({ name, input })) })
    await resultOf(box, { access, steps: [{ id: 'a' }] })
    return model.requests.at(-1).results
  }

  beforeAll(async () => {
    program = await install(folder)
    const path = isExecutable ? { PATH: programsButNode(join(folder, 'programs')) } : {}
    box = sandbox({ SHELL: '/bin/sh', ...path }, [program])
    await expectDemo(box)
    await box.ok('quit')
    await box.serve()
    model = await box.provider((request) => script(request))
  })
  afterAll(() => box.close())

  test('serves the window and a terminal', async () => {
    await using browser = await chromium.launch({ executablePath: findChromium() })
    const page = await browser.newPage()
    await page.goto(box.link('/runs'))
    await page.getByRole('main').getByText('Done').first().waitFor()

    const { id } = await box.api.terminal.open.mutate({ folder: box.folder })
    ;(await box.socket()).emit('terminal:input', { id, text: 'echo $((6 * 7)) > typed.txt\n' })
    await until(() => box.exists('typed.txt') && box.read('typed.txt') === '42\n')
  })

  test("leaves a command's node and variables alone", async () => {
    await using own = sandbox({}, [program])
    const steps = [{ id: 'a', type: 'command', run: 'node --version; env | grep PKG_ || true' }]
    expect(await resultOf(own, { steps })).toBe(process.version)
  })

  test("lets a command in the sandbox reach a site on the workflow's list", async () => {
    const listed = await site(() => 'Reached.')
    onTestFinished(listed.close)
    const steps = [{ id: 'a', type: 'command', run: `curl -sS ${listed.url}` }]
    expect(await resultOf(box, { access: { sites: [listed.host] }, steps })).toBe('Reached.')
  })

  test('runs short and long scripts, and checks a result against its schema', async () => {
    const steps = [
      {
        id: 'short',
        type: 'code',
        run: 'return new URL("https://example.com/a").pathname',
        result: { type: 'string' },
      },
      { id: 'long', type: 'code', after: ['short'], run: 'return steps.short + "x".repeat(2e7).length' },
    ]
    expect(await resultOf(box, { steps })).toBe('/a20000000')
  })

  test('rewrites its database when a run is deleted', async () => {
    const runId = await box.run(
      box.write('gone.tutti.json', { steps: [{ id: 'a', type: 'code', run: 'return 1' }] }),
      '--wait',
    )
    expect(await box.ok('delete', runId)).toBe(`deleted ${runId}\n`)
  })

  test('reads each kind of document', async () => {
    const tiff = Buffer.alloc(2008, 0).fill(255, 2001)
    Buffer.from(utif.encode([{ t256: [2], t257: [1], t258: [8], t259: [1], t262: [1], t273: [2000], t279: [2] }])).copy(
      tiff,
    )
    const utf16 = (text) => Buffer.from(text, 'utf16le')
    const files = {
      'a.pdf': [pdf([words('a thread')]), 'a thread'],
      'scan.pdf': [pdf([SCAN]), '[Image, '],
      'fax.tif': [tiff, '[Image, '],
      'a.docx': [word(p('a clause')), 'a clause'],
      'a.rtf': ['{\\rtf1 a {\\b letter}}', 'a **letter**'],
      'a.xls': [xls(), 'Tea 東京'],
      'a.eml': ['From: a@example.com\r\nSubject: Hi\r\nContent-Type: text/html\r\n\r\n<b>a mail</b>', '**a mail**'],
      'a.msg': [
        compound({ '__substg1.0_0037001F': utf16('a subject'), '__substg1.0_0C1F001F': utf16('a@example.com') }),
        'a subject',
      ],
    }
    for (const [path, [bytes]] of Object.entries(files)) box.write(path, bytes)
    expect(await called(Object.keys(files).map((path) => ['read_file', { path }]))).toEqual(
      Object.values(files).map(([, text]) => expect.stringContaining(text)),
    )
    expect(await code('return trigger.subject', {}, '--trigger', 'a.msg')).toContain('a subject')
  })

  test('lists and searches files', async () => {
    box.write('hay/.gitignore', 'ignored.txt')
    for (const path of ['hay/kept.txt', 'hay/ignored.txt']) box.write(path, 'a needle')
    const [listed, found] = await called([
      ['list_files', { path: 'hay' }],
      ['search_files', { pattern: 'ne+dle', path: 'hay' }],
    ])
    expect([listed, found]).toEqual([expect.stringContaining('kept.txt'), expect.stringContaining('a needle')])
  })

  test('queries and writes tables, in old encodings too', async () => {
    box.write('old.csv', Buffer.from('Straße;Preis\nMüller für Größe;1,50\n', 'latin1'))
    const run = `await tools.write_table({ path: 't.xlsx', rows: await tools.query_tables({ sql: 'select * from "old.csv"' }) })
      await tools.write_table({ path: 'old.csv', mode: 'append', rows: [{ Straße: 'Söhne', Preis: 2 }] })
      return (await tools.query_tables({ sql: 'select "Straße" || Preis as text from "t.xlsx"' }))[0].text`
    expect(await code(run, { files: 'write' })).toBe('Müller für Größe1.5')
    expect(readFileSync(box.path('old.csv'), 'latin1')).toContain('Söhne')
  })

  test('writes documents and searches them', async () => {
    const run = `for (const path of ['d.pdf', 'd.docx', 'd.html']) await tools.write_document({ path, markdown: '# Walrus' })
      return (await tools.search_documents({ query: 'walruses', path: 'd.pdf' })).passages[0].link`
    expect(await code(run, { files: 'write' })).toBe('d.pdf#page=1')
    expect(box.read('d.html')).toMatch(/<h1[^>]*>Walrus/)
  })

  test('reads web pages, and keeps their cookies', async () => {
    const shop = await site(({ headers }, response) => {
      response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'seen=yes' })
      response.end(Buffer.from(`<meta charset="latin1"><h1>Größe ${headers.cookie}</h1>`, 'latin1'))
    })
    onTestFinished(shop.close)
    const run = `await tools.web_fetch({ url: '${shop.url}' }); return tools.web_fetch({ url: '${shop.url}' })`
    expect(await code(run, { web: 'approved', sites: [shop.host] })).toContain('# Größe seen=yes')
  })

  test.each(['anthropic', 'openai', 'gemini'])('calls %s, at once and in a batch', async (kind) => {
    const service = await batchService(() => 'Seen.')
    onTestFinished(service.close)
    await box.api.providers.add.mutate(service.provider(kind))
    box.write('wide.png', png(3000, 30))
    const steps = [{ id: 'look', type: 'llm', model: `${kind}/${service.provider(kind).model}`, reads: ['wide.png'] }]
    for (const batch of [false, true]) expect(await resultOf(box, { batch, steps })).toBe('Seen.')
    if (kind !== 'anthropic') return
    const [, data] = /"data":"([^"]+)"/.exec(JSON.stringify(service.batches[0].entries[0].body))
    expect(imageSize(Buffer.from(data, 'base64'))).toMatchObject({ width: 2000, height: 20 })
  })

  test('talks to a coding agent', async () => {
    await using own = sandbox({}, [program])
    const agent = installAgent(own, 'claude-agent-acp')
    if (!isExecutable) symlinkSync(process.execPath, join(own.userHome, 'bin/node'))
    agent.plays([[{ say: 'OK' }]])
    await own.serve()
    await addClaude(own)
    expect(await resultOf(own, { steps: [{ id: 'a', model: 'claude/sonnet' }] })).toBe('OK')
  })

  test('uses an MCP server, and is one', async () => {
    await using server = await httpMock()
    await box.ok('mcp', 'add', 'shop', '--paste', server.url, '--trust')
    expect(await called([['shop__echo', { a: 1 }]], { mcp: ['shop'] })).toEqual([
      expect.stringContaining('["echo",{"a":1}]'),
    ])

    await box.api.localApi.set.mutate({ mode: 'on' })
    const client = new Client({ name: 'test', version: '1' })
    onTestFinished(() => client.close())
    await client.connect(new StdioClientTransport({ command: program, args: ['mcp', 'serve'], env: box.env }))
    expect((await client.listTools()).tools).not.toEqual([])
  })

  test('searches its manual for the help chat', async () => {
    script = ({ turn }) => (turn ? 'Done.' : { calls: [{ name: 'search_docs', input: { query: 'webhook' } }] })
    const { runId } = await box.api.help.ask.mutate({ message: 'How?', screen: { address: '/', controls: [] } })
    await box.waitForStatus(runId, 'completed')
    expect(model.requests.at(-1).results[0]).toContain('tutti webhook')
  })

  test('describes a schedule, shows how a workflow changed, and writes a report', async () => {
    const steps = [{ id: 'a', type: 'code', run: 'return "# Before"' }]
    const file = box.write('weekly.tutti.json', { triggers: { schedules: [{ cron: '0 8 1 1 *' }] }, steps })
    const runId = await box.run(file, '--wait')
    expect(await box.ok('schedules')).toContain('January')
    expect(box.read((await box.ok('report', runId)).trim())).toContain('Before')
    box.write(file, box.read(file).replace('Before', 'After'))
    const { id } = JSON.parse(await box.ok('history', file, '--json')).at(-1)
    expect(await box.ok('history', file, '--diff', String(id))).toMatch(/^-.*Before.*\n\+.*After/m)
  })

  test('asks for a secret at the terminal', async () => {
    const terminal = spawnOnTerminal(program, ['secret', 'set', 'TYPED'], { env: box.env })
    let [shown, exit] = ['', undefined]
    terminal.onData((text) => (shown += text))
    terminal.onExit((event) => (exit = event))
    await until(() => shown.includes('TYPED'))
    terminal.write('sample-value\r')
    expect((await until(() => exit)).exitCode, shown).toBe(0)
    expect(await box.ok('secret', 'list')).toContain('TYPED')
  })

  test("asks the desktop's keyring to hold its key", async () => {
    // The keyring is used only in the account's own home, so Tutti is shown a list of accounts that names this one.
    const passwd = box.write('../passwd', `user:x:${process.getuid()}:0::${box.userHome}:/bin/sh\n`)
    let heard = ''
    // The client may send its opening NUL apart from its first line.
    const bus = createServer((socket) =>
      socket.on('data', (bytes) => {
        heard += bytes
        if (heard.includes('\n')) socket.end()
      }),
    )
    await once(bus.listen(box.path('../bus')), 'listening')
    onTestFinished(() => void bus.close())
    const env = { HOME: box.userHome, DBUS_SESSION_BUS_ADDRESS: `unix:path=${bus.address()}` }
    await using own = sandbox(env, ['bwrap', '--dev-bind', '/', '/', '--ro-bind', passwd, '/etc/passwd', program])
    await own.start(['secret', 'set', 'A'], { stdin: 'sample-value' }).done
    expect(heard).toContain('AUTH')
  })

  test('makes the key for notifications to a phone', async () => {
    const headers = { authorization: `Bearer ${await pairPhone(box)}`, 'content-type': 'application/json' }
    const reply = await fetch(`${box.endpoint().url}/trpc/phone.me`, { method: 'POST', headers, body: '{}' })
    expect(await reply.text()).toMatch(/"pushKey":"[\w-]{87}"/)
  })

  test('sends traces', async () => {
    const collector = await receiver()
    onTestFinished(collector.close)
    await using own = sandbox({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url }, [program])
    await own.serve()
    await resultOf(own, { name: 'Traced', steps: [{ id: 'a', type: 'code', run: 'return 1' }] })
    await until(() => collector.at('/v1/traces').some(({ body }) => body.includes('Traced')))
  })

  test('makes a backup, and restores it elsewhere', async () => {
    await box.ok('backup', 'all.tar.gz')
    await using own = sandbox({}, [program])
    await own.ok('restore', box.path('all.tar.gz'))
    expect(await own.ok('runs')).toContain('completed')
  })

  test('migrates a home of format 1', async () => {
    await using own = sandbox({}, [program])
    await expectFormat1Opens(own)
  })
})

describe('a git URL', () => {
  const folder = folderForSuite()

  test('installs, and runs the demo', { timeout: 900_000 }, async () => {
    await using box = sandbox({}, [await npmInstall(folder, `git+${pathToFileURL(ROOT)}`)])
    await expectDemo(box)
    const { url } = await box.serve()
    expect(await (await fetch(url)).text()).toContain('/_next/static/')
  })
})
