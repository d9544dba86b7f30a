import { once } from 'node:events'
import { globSync, readFileSync, statSync, truncateSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { constants, deflateRawSync, gzipSync } from 'node:zlib'
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { hashOf } from '#server/system/hash.ts'
import { readImage } from '#server/tools/documents/image.ts'
import { excel, packedPdf, pdf, word, words } from './support/documents.ts'
import { ROOT, sandbox, until } from './support/harness.ts'
import { httpMock, said } from './support/mcp-mock.ts'
import { agent, type Call, follow } from './support/mcp-team.ts'
import { site } from './support/site.ts'

const MB = 2 ** 20
const box = sandbox({ NODE_OPTIONS: '--max-old-space-size=400' })
let pid: number

beforeAll(async () => {
  pid = (await box.serve()).pid
  await box.provider(follow)
  await box.ok('api', 'on')
})
afterEach(async () => {
  await box.api.runs.list.query()
  expect(box.endpoint().pid).toBe(pid)
})
afterAll(box.close)

const times = (n: number, line: (n: number) => string) => Array.from({ length: n }, (_, index) => line(index)).join('')
const fileOf = (name: string, bytes: number) => {
  truncateSync(box.write(name, ''), bytes)
  return box.path(name)
}
const start = (name: string, text: string | object, more = {}) =>
  box.api.runs.start.mutate({ file: box.write(name, text), ...more })
const ONE = { steps: [{ id: 'a' }] }
const PARTS = /line \d+: .*more than 750,000 parts/
const DEEP = /line \d+: .*more than 100 levels/
const merges = times(40, (n) => `a${n + 1}: &a${n + 1} { <<: [*a${n}, *a${n}] }\n`)

test.each([
  [
    '200,000 steps',
    () => `steps:\n${times(200_000, (n) => `  - id: step${n}\n    name: The step numbered so\n`)}`,
    PARTS,
  ],
  ['a huge map', () => times(800_000, (n) => `k${n}: 1\n`), PARTS],
  ['a map just small enough to read', () => `steps: []\n${times(100_000, (n) => `k${n}: 1\n`)}`, /Unknown key "k0"/],
  ['deep brackets', () => `steps: ${'['.repeat(9 * MB)}`, DEEP],
  ['deep lists', () => `${'- '.repeat(4.5 * MB)}x`, DEEP],
  ['deep indents', () => times(4000, (n) => `${' '.repeat(n)}a:\n`), DEEP],
  ['a text of three million lines', () => `name: |\n${' x\n'.repeat(3 * MB)}`, PARTS],
  ['an error at every sign', () => `steps: [${','.repeat(700_000)}]`, /not valid YAML/],
  ['two million aliases', () => `a: &a 1\nb: [${'*a, '.repeat(2 * MB)}]`, /10,000 anchors and aliases/],
  ['merges that double', () => `%YAML 1.1\n---\na0: &a0 { x: 1 }\n${merges}`, /aliases .* more than 10 MB/],
  ['one long text in double quotes', () => `steps: "${'x'.repeat(9.9 * MB)}\\q"`, /line 1: .*escape/],
  ['100,000 workflows', () => `workflows: [${'{},'.repeat(100_000)}]`, /"workflows" may have at most 1000/],
])('a workflow file with %s is refused', async (_, make, cause) => {
  const text = make()
  expect(text.length).toBeLessThan(10 * MB)
  await expect(start('hostile.tutti.yaml', text)).rejects.toThrow(cause)
})

test('5,000 steps in nearly 10 MB are read', async () => {
  const instructions = `    instructions: |\n${'      Read the figures, and say in plain words what has changed since.\n'.repeat(26)}`
  const step = (n: number) => `  - id: s${n}\n    name: Step ${n}\n    outputs: [s${n}.md]\n${instructions}`
  await box.ok('check', box.write('large.tutti.yaml', `steps:\n${times(5000, step)}`))
})

const post = async (path: string, key: string, body: string) => {
  const accept = 'application/json, text/event-stream'
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json', accept }
  const response = await fetch(box.endpoint().url + path, { method: 'POST', headers, body })
  return `${response.status} ${await response.text()}`
}
const refusal = async (args: string[], stdin?: string) => {
  const { code, stderr } = await box.start(args, { stdin }).done
  expect(code).toBe(2)
  return stderr
}
const thrown = (call: Promise<unknown>) => call.then(() => 'It was accepted.', String)
const ref = () => ({ file: box.write('one.tutti.json', ONE) })
const GB = 1024 * MB
const WORDS = 'a '.repeat(8 * MB)
/** As JSON, each of these bytes takes six characters. */
const NINE_MILLION_ZEROS = 'node -e "process.stdout.write(Buffer.alloc(9e6))"'
const inLanes = (total: number, work: () => Promise<unknown>) =>
  Promise.all(
    Array.from({ length: 50 }, async () => {
      for (let done = 0; done < total / 50; done++) await work()
    }),
  )
const imported = (data: object) => refusal(['import', box.write('many.cerevisor-world', data)])
const objects = (n: number) => `[${'{},'.repeat(n)}{}]`
const token = async () => (await box.api.localApi.config.query()).mcpServers.tutti.headers.Authorization.slice(7)

async function trusted(name: string, workflow: object) {
  const file = box.write(name, workflow)
  const { grants } = await box.api.workflows.check.query({ file })
  await box.api.workflows.trust.mutate({ file, keys: grants.map(({ key }) => key) })
  return file
}

/** What an agent that makes this call is told. */
async function told(call: Call, access = {}) {
  const file = await trusted('call.tutti.json', { access, steps: [agent('a', [call])] })
  const { runId } = await box.api.runs.start.mutate({ file })
  return JSON.parse((await box.waitForStatus(runId, 'completed')).result).results[0]
}
const read = (bytes: Buffer | string) => told(['read_file', { path: box.write('document', bytes) }])
/** An image that is no file, such as one from an MCP server, is not scaled. */
const addPicture = (bytes: Buffer) => thrown(Promise.try(readImage, bytes, 'It', String))

/** Each piece ends on a whole byte, so one piece can be repeated: 2 GB of spaces. */
function pdfBomb() {
  const piece = deflateRawSync(Buffer.alloc(MB, ' '), { finishFlush: constants.Z_FULL_FLUSH })
  return packedPdf(Buffer.concat([Buffer.from([0x78, 1]), ...Array(2048).fill(piece)]))
}

test.each([
  ['a workflow file', () => thrown(box.api.runs.start.mutate({ file: fileOf('big.tutti.yaml', GB) })), /10 MB/],
  ['a package', () => refusal(['import', fileOf('big.tutti-package', GB)]), /25 MB/],
  ['an imported file', () => refusal(['import', fileOf('big.cerevisor', GB)]), /10 MB/],
  ['a recording', () => refusal(['test', fileOf('big.recording.yaml', GB)]), /50 MB/],
  ['a memory import', () => refusal(['memory', 'import', fileOf('big.md', GB)]), /10 MB/],
  ['an attachment', () => thrown(start('a.tutti.json', ONE, { files: [fileOf('big.txt', GB)] })), /50 MB/],
  [
    'the number of attachments',
    () =>
      thrown(start('a.tutti.json', ONE, { files: Array.from({ length: 51 }, (_, n) => box.write(`${n}.txt`, 'x')) })),
    /\b50\b/,
  ],
  [
    'checks',
    () => thrown(start('a.tutti.json', { steps: [{ id: 'a', outputs: [{ path: 'a.md', checks: [...'abcd'] }] }] })),
    /at most 3/,
  ],
  [
    'schedules',
    () => thrown(start('a.tutti.json', { ...ONE, triggers: { schedules: Array(51).fill({ cron: '0 8 * * 1' }) } })),
    /at most 50/,
  ],
  ['pasted MCP text', () => refusal(['mcp', 'add', '--paste', '-'], 'x '.repeat(MB)), /256 kB/],
  ['a secret', () => refusal(['secret', 'set', 'BIG', '--site', 'localhost'], 'x'.repeat(MB)), /64 kB/],
  ['a note', () => thrown(box.api.team.post.mutate({ ...ref(), text: 'x'.repeat(9 * MB) })), /4,?000/],
  [
    'a chat message',
    () => thrown(box.api.team.say.mutate({ ...ref(), stepId: 'a', message: 'x'.repeat(9 * MB) })),
    /100,000/,
  ],
  [
    'the items of a forEach',
    async () => {
      const list = { id: 'list', type: 'command', run: `node -p "JSON.stringify(Array(100001).fill(1))"` }
      const file = box.write('each.tutti.json', { steps: [list, { id: 'a', forEach: { from: 'list' } }] })
      await box.ok('trust', file, '--yes')
      return (await box.tutti('run', file, '--wait')).stderr
    },
    /100,000/,
  ],
  [
    'an upload',
    () =>
      post(
        `/upload?${new URLSearchParams({ ...ref(), workflowId: 'one', name: 'a.txt' })}`,
        box.endpoint().key,
        'x'.repeat(51 * MB),
      ),
    /^413 .*50 MB/,
  ],
  ['a memory line', () => refusal(['memory', 'add', 'x'.repeat(501), '--about-you']), /500/],
  ['a request', () => post('/trpc/runs.start', box.endpoint().key, 'x'.repeat(65 * MB)), /^413 .*64 MB/],
  ['a call to /mcp', async () => post('/mcp', await token(), 'x'.repeat(5 * MB)), /^413 .*4 MB/],
  ['the values of a call to /mcp', async () => post('/mcp', await token(), objects(MB)), /^413 .*100,000 values/],
  ['the files of a package', () => refusal(['import', box.write('a.tutti-package', objects(8 * MB))]), /2,000 files/],
  ['the values of an import', () => refusal(['import', box.write('a.cerevisor', objects(3 * MB))]), /750,000 values/],
  ['the lines of a sub-agent', () => refusal(['import', box.write('a.md', '- a\n'.repeat(2 * MB))]), /750,000 lines/],
  [
    'a paragraph of a memory import',
    () => refusal(['memory', 'import', box.write('b.md', 'A. '.repeat(3 * MB))]),
    /120,000/,
  ],
  ['the lines of a memory import', () => refusal(['memory', 'import', box.path('a.md')]), /50,000 lines/],
  [
    'a memory line, by far',
    () => thrown(box.api.memory.lines.save.mutate({ lines: [{ layer: 'you', text: WORDS }] })),
    /500 characters/,
  ],
  ["a context's name", () => thrown(box.api.memory.contexts.add.mutate({ name: WORDS })), /80 characters/],
  [
    'a text to fill memory from',
    () => thrown(box.api.memory.draft.fill.mutate({ layer: 'you', source: { text: WORDS } })),
    /120,000/,
  ],
  ['a factory request', () => thrown(box.api.factory.add.mutate({ ...ref(), request: WORDS })), /100,000 characters/],
  [
    "the Operator's goals",
    () =>
      thrown(
        box.api.operator.set.mutate({ ...ref(), settings: { on: true, goals: WORDS, everyMinutes: 9, capUsd: 1 } }),
      ),
    /goals.* 10,000 characters/,
  ],
  ['the pages of a PDF', () => read(pdf(Array(2001).fill(words('a')))), /2,000 pages/],
  ['the memory that a PDF takes', () => read(pdfBomb()), /1 GB of memory/],
  [
    'the parts of a Word file',
    () => read(word('', Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [n, ''])), 0)),
    /20,000 parts/,
  ],
  [
    'the text of a workbook',
    () => read(excel(`<row>${'<c t="s"><v>0</v></c>'.repeat(51)}</row>`, '', 'x'.repeat(MB))),
    /50 MB of text/,
  ],
  ['a file that is read', () => told(['read_file', { path: fileOf('big.txt', GB) }]), /50 MB/],
  ['the sides of an image', () => addPicture(Buffer.from('GIF89a\xff\xff\x01\0', 'latin1')), /8,000 pixels/],
  [
    'a web answer',
    async () => {
      const bomb = Buffer.concat(Array(900).fill(gzipSync(Buffer.alloc(MB, 'x'))))
      const web = await site((_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(bomb))
      return told(['web_fetch', { url: web.url }], { files: 'read', web: 'approved', sites: [web.host] }).finally(
        web.close,
      )
    },
    /larger than 5 MB/,
  ],
  [
    "an MCP server's answer",
    async () => {
      await using mock = await httpMock({ call: () => said('x'.repeat(65 * MB)) })
      await box.ok('mcp', 'add', 'm', '--paste', mock.url, '--trust')
      return await told(['m__echo'], { mcp: ['m'] })
    },
    /more than 64 MB/,
  ],
  ['maxParallel', () => thrown(start('a.tutti.json', { ...ONE, maxParallel: 1001 })), /maxParallel.*1,?000/],
  ['maxRuns', () => thrown(start('a.tutti.json', { ...ONE, maxRuns: 1001 })), /maxRuns.*1,?000/],
  ['the time of a run', () => thrown(start('a.tutti.json', { ...ONE, timeoutMinutes: 20_161 })), /20,?160/],
  ['the agents of an import', () => imported({ agents: Array(501).fill({}) }), /at most 500/],
  ['the connections of an import', () => imported({ agents: [{}], connections: Array(2501).fill({}) }), /2,?500/],
  ['the workflows of an import', () => imported({ workflows: Array(201).fill({ agents: [{}] }) }), /200 workflows/],
  [
    'pasted servers',
    () =>
      refusal(['mcp', 'add', '--paste', '-'], `{${times(100, (n) => `"s${n}":{"command":"x"},`)}"s":{"command":"x"}}`),
    /100 servers/,
  ],
  [
    'a skill',
    async () => {
      fileOf('skills/big/SKILL.md', GB)
      return (await box.api.skills.list.query({ folder: box.folder }))[0].fault.reason
    },
    /1 MB/,
  ],
  [
    "a factory item's pictures",
    () =>
      thrown(
        box.api.factory.add.mutate({ ...ref(), request: 'a', pictures: Array(6).fill({ name: 'a', base64: '' }) }),
      ),
    /5 pictures/,
  ],
  ['the bytes of an image', () => addPicture(Buffer.from(`GIF89a\x01\0\x01\0${' '.repeat(4 * MB)}`)), /3.75 MB/],
  ['the pixels of an image file', () => read(Buffer.from('GIF89a\xff\xff\xff\xff', 'latin1')), /65 million pixels/],
  ['the bytes of an image file', () => read(Buffer.from(`GIF89a\x01\0\x01\0${' '.repeat(51 * MB)}`)), /50 MB/],
  [
    'a download',
    async () => {
      const web = await site((_, response) => response.writeHead(200, { 'content-length': 6 * GB }).write(WORDS))
      const call: Call = ['web_fetch', { url: web.url, saveTo: 'huge.bin' }]
      return told(call, { web: 'approved', sites: [web.host] }).finally(web.close)
    },
    /larger than 5 GB/,
  ],
  [
    'the folder that a live test copies',
    async () => {
      const file = box.write('live/a.tutti.json', { steps: [agent('a', [])] })
      const recording = (await box.ok('record', await box.run(file, '--wait'))).trim()
      fileOf('live/big.bin', GB)
      const { stdout, stderr } = await box.tutti('test', recording, '--live')
      return stdout + stderr
    },
    /500 MB/,
  ],
  [
    'the parts of a recording',
    () =>
      refusal([
        'test',
        box.write(
          'many.recording.yaml',
          times(2_000_000, (n) => `k${n}: 1\n`),
        ),
      ]),
    /3,000,000 parts/,
  ],
  [
    'a search',
    async () => {
      const web = await site(() => '{}')
      await box.ok('search', 'set', 'searxng', '--url', web.url)
      return told(['web_search', { query: 'x'.repeat(401) }], { web: 'anywhere' }).finally(web.close)
    },
    /400/,
  ],
  [
    "a factory's items",
    async () => {
      const file = box.write('shop.tutti.json', { ...ONE, factory: true })
      const add = () => box.api.factory.add.mutate({ file, request: 'More.' })
      await inLanes(1000, add)
      return thrown(add())
    },
    /1,000 open items/,
  ],
  [
    'waiting deliveries',
    async () => {
      const workflow = { steps: [{ id: 'a', type: 'human' }], triggers: { webhook: {} } }
      const file = await trusted('busy/busy.tutti.json', workflow)
      const { url, secret } = await box.api.triggers.webhook.query({ file, workflowId: 'busy' })
      const deliver = () => post(new URL(url).pathname, secret, '{}')
      expect(await deliver()).toMatch(/^202 .*started/)
      await inLanes(10_000, async () => expect(await deliver()).toMatch(/^202 /))
      return deliver()
    },
    /^429 .*10,000 requests/,
  ],
  [
    "the results of a forEach's items",
    async () => {
      const list = { id: 'list', type: 'command', run: 'node -p "JSON.stringify(Array(8).fill(1))"' }
      const each = { id: 'a', type: 'command', forEach: { from: 'list' }, run: NINE_MILLION_ZEROS }
      const file = await trusted('sum.tutti.json', { steps: [list, each] })
      return (await box.tutti('run', file, '--wait')).stderr
    },
    /400 million characters/,
  ],
])('past the limit on %s, the answer is a refusal', async (_, attempt, cause) => {
  expect(await attempt()).toMatch(cause)
})

test('a file of eight million Windows lines is searched and edited', async () => {
  const path = box.write('rows.csv', `${'1,2\r\n'.repeat(8 * MB)}end`)
  expect(await told(['search_files', { path, pattern: '2$' }])).toContain('rows.csv:2: 1,2\n')
  expect(await told(['edit_file', { path, old: '2\nend', new: '3\nlast' }])).toContain('1 place')
  expect(box.read(path).slice(-14)).toBe('1,2\r\n1,3\r\nlast')
})

test('results past their limit are left out, which the command says, and stay in the journal', async () => {
  const run = NINE_MILLION_ZEROS
  const file = await trusted('long.tutti.json', { steps: ['a', 'b'].map((id) => ({ id, type: 'command', run })) })
  const { code, stderr } = await box.tutti('run', file, '--wait', '--out', 'long.json')
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('100 million characters') })
  const { status, result, leftOut, overview, recordDir } = JSON.parse(box.read('long.json'))
  expect({ status, result, leftOut }).toEqual({ status: 'completed', result: '', leftOut: true })
  expect(overview.agents.map((step) => step.leftOut ?? step.result.length)).toEqual([9e6, true])
  expect(statSync(join(recordDir, 'journal.jsonl')).size).toBeGreaterThan(2 * 6 * 9e6)
})

test('signed deliveries that nobody has proven yet are held only up to a limit', async () => {
  const file = await trusted('hook.tutti.json', { ...ONE, triggers: { webhook: {} } })
  const { url } = await box.api.triggers.webhook.query({ file, workflowId: 'hook' })
  const headers = { 'x-hub-signature-256': 'sha256=0' }
  const body = Buffer.alloc(21 * MB)
  const unfinished = Array.from({ length: 5 }, () => request(url, { method: 'POST', headers, agent: false }))
  for (const each of unfinished) each.on('error', () => {}).write(body)
  const [refused] = await Promise.any(unfinished.map((each) => once(each, 'response')))
  expect(refused.statusCode).toBe(429)
  for (const each of unfinished) each.destroy()
  await until(async () => (await fetch(url, { method: 'POST', headers, body })).status === 401)
})

test('the tables of limits name nothing twice', () => {
  const pages = ['reference', 'contributing/rules'].map((folder) => join(ROOT, 'docs', folder, 'limits.md'))
  // Both pages have the same column and group headings.
  const rows = pages.flatMap((page) => readFileSync(page, 'utf8').match(/^\| (?!What \||---|\*\*)[^|]+/gm) ?? [])
  expect(rows.length).toBeGreaterThan(90)
  expect(rows.filter((row, index) => rows.indexOf(row) !== index)).toEqual([])
})

test('of two starts with large attachments, the one that is refused leaves no copy behind', async () => {
  const file = box.write('twice.tutti.json', { steps: [{ id: 'ask', type: 'human' }] })
  const texts = ['first', 'second'].map((word) => `${word}\n`.repeat(100_000))
  const folders = () => globSync('runs/*/files', { cwd: box.home }).length
  const before = folders()
  const starts = await Promise.allSettled(
    texts.map((text, at) => box.api.runs.start.mutate({ file, files: [box.write(`twice-${at}.txt`, text)] })),
  )
  expect(starts.find(({ reason }) => reason)?.reason.message).toContain('is already running')
  const isStored = (text) => globSync(`blobs/*/${hashOf(text)}`, { cwd: box.home }).length > 0
  expect(texts.map(isStored)).toEqual(starts.map(({ status }) => status === 'fulfilled'))
  expect(folders()).toBe(before + 1)
})
