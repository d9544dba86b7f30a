// The slower cases of the browser tool. Every address is a server of this test, or goes to its stand-in proxy.
import { spawnSync } from 'node:child_process'
import { copyFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { findChromium } from '../../scripts/chromium.ts'
import {
  browse,
  browsing,
  click,
  endOf,
  hiddenWindows,
  open,
  runSteps,
  shop,
  startFile,
  type,
} from '../support/browsing.ts'
import { isRunning, ROOT, sandbox, until } from '../support/harness.ts'
import { throughProxy } from '../support/site.ts'

const box = sandbox()
let publicWeb: Awaited<ReturnType<typeof shop>>
beforeAll(async () => {
  publicWeb = await shop({
    '/': '<a href="/to?http://other.test/there">Onward</a> <form method="post" action="http://other.test/there"><input type="hidden" name="a" value="1"><button>Send</button></form>',
    '/there': '<h1>There</h1>',
  })
  Object.assign(box.env, throughProxy(publicWeb), hiddenWindows(box.write, findChromium()), { TMPDIR: box.userHome })
  await box.serve()
  await box.provider(browse)
})
afterAll(() => Promise.all([box.close(), publicWeb.close()]))

async function serve(pages) {
  const web = await shop(pages)
  onTestFinished(web.close)
  return web
}
const allowing = ({ host }, more = {}) => ({ browser: true, web: 'approved', sites: [host], ...more })
const start = (workflow) => startFile(box, box.write(`${crypto.randomUUID()}.tutti.json`, workflow))

test('forms, dialogs, tabs, tables and history work, and an old ref hits nothing', async () => {
  const web = await serve({
    '/': `<title>Orders</title><select aria-label="Year" onchange="out.textContent = 'Year ' + value"><option>2025<option>2026</select>
      <input aria-label="Find"><button onclick="out.textContent = confirm('Sure?') ? 'Deleted' : 'Kept'">Delete</button><p id="out"></p><textarea>One\n\nTwo</textarea>
      <table><tr><th>Item<th>Price<tr><td>Tea<td>4.50<td><a href="buy">Buy</a></table><a href="/next">Next</a> <a href="/next" target="_blank">Tab</a>`,
    '/next': '<button onclick="window.close()">Close</button>',
  })
  const actions = [
    open(web.url),
    { action: 'select', on: 'Year', text: '2026' },
    type('Find', 'tea'),
    click('Delete'),
    click('Delete', { confirm: true }),
    click('Next'),
    click('Delete'),
    { action: 'back' },
    click('Tab'),
    click('Close'),
    open(`${web.url}/missing`),
  ]
  const { saw } = await runSteps(box, { access: allowing(web), steps: [browsing(actions)] })
  const expected = [
    /Title: Orders.*row: Item \| Price\n row: Tea \| 4.50 \| link "Buy" \[ref=e\d+\] \/buy/s,
    /Year 2026.*textbox \[ref=e\d+\]: "One\\n\\nTwo"/s,
    /"Find" \[ref=e\d+\]: tea/,
    /"Sure\?". It was cancelled.*Kept/s,
    /Deleted/,
    /button "Close"/,
    /has no ref/,
    /Title: Orders/,
    /button "Close"/,
    /^<outside.*Title: Orders/s,
    /HTTP 404/,
  ]
  for (const [index, pattern] of expected.entries()) expect(saw.a[index]).toMatch(pattern)
})

test('a date field that refuses a value says which format it takes', async () => {
  const web = await serve({ '/': '<input type="date" aria-label="Day">' })
  const actions = [open(web.url), type('Day', '3/2/2027'), type('Day', '2027-02-03')]
  const { saw } = await runSteps(box, { access: allowing(web), steps: [browsing(actions)] })
  expect(saw.a[1]).toContain('takes its value as YYYY-MM-DD')
  expect(saw.a[2]).toMatch(/"Day" \[ref=e\d+\]: 2027-02-03/)
})

test('downloads and uploads follow the rules for files, and a recording replays with no site', async () => {
  const file = (type, disposition) => (_, response) =>
    void response.writeHead(200, { 'content-type': type, 'content-disposition': disposition }).end('a,b\n1,2\n')
  const web = await serve({
    '/': `<a href="/csv">Export</a> <a href="/pdf">Bill</a><form method="post" action="/up" enctype="multipart/form-data">
      <input type="file" name="f" aria-label="File"><button>Send</button></form>`,
    '/csv': file('text/csv', 'attachment; filename="../../March report.csv"'),
    '/pdf': file('application/pdf', 'inline; filename="bill.pdf"'),
    '/up': '<h1>Thanks</h1>',
  })
  box.write('note.txt', 'the note')
  box.write('.env', 'KEY=1')
  const upload = (path) => ({ action: 'upload', on: 'File', path })
  const actions = [
    open(web.url),
    click('Export'),
    click('Bill'),
    click('Export', { saveTo: 'note.txt' }),
    upload('../home/tutti.db'),
    upload('note.txt'),
    click('Send'),
    open(`${web.url}/csv`, { saveTo: 'march.csv' }),
  ]
  const { saw, runId } = await runSteps(box, { access: allowing(web), steps: [browsing(actions)] })
  const saved = readdirSync(box.path('downloads')).sort()
  expect(saved).toEqual([expect.stringMatching(/March-report-\w+\.csv$/), expect.stringMatching(/^bill-\w+\.pdf$/)])
  expect(saw.a[3]).toContain('a download never replaces a file')
  expect(saw.a[4]).toContain('outside the working folder')
  expect(web.visits.find(({ url }) => url === '/up').body).toContain('the note')
  expect(box.read('march.csv')).toBe('a,b\n1,2\n')

  const visits = web.visits.length
  await box.ok('record', runId, '--out', 'files.recording.yaml')
  await box.ok('test', 'files.recording.yaml')
  expect(web.visits).toHaveLength(visits)

  const reading = await start({
    access: allowing(web, { files: 'read' }),
    steps: [browsing([open(web.url), click('Export'), upload('.env')])],
  })
  const prompt = await box.waitForPrompt(reading)
  expect(prompt.text).toContain('upload .env')
  await box.ok('answer', prompt.id, 'deny')
  expect((await endOf(box, reading)).saw.a[1]).toContain('may not write files')
  expect(readdirSync(box.path('downloads'))).toHaveLength(2)
})

test('a sign-in in page storage works, a renewed cookie is stored, and another domain leaves nothing', async () => {
  const web = await serve({
    '/in': (_, response) =>
      void response
        .writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'n=1' })
        .end('<script>localStorage.token = "stored"</script>'),
    '/': ({ headers }, response) =>
      void response
        .writeHead(200, { 'content-type': 'text/html', 'set-cookie': `${headers.cookie}1` })
        .end(`<body>${headers.cookie} <script>document.write(localStorage.token)</script>`),
  })
  const login = (url) => box.start(['browser', 'login', url], { stdin: '\n' }).done
  const elsewhere = await login(`http://localhost:${web.port}/to?${web.url}/in`)
  expect(elsewhere).toMatchObject({ code: 2, stderr: expect.stringContaining('Nothing was saved') })
  expect((await login(`${web.url}/in`)).code).toBe(0)
  const steps = [browsing([open(web.url)]), browsing([open(web.url)], { id: 'b', after: ['a'] })]
  const { saw } = await runSteps(box, { access: allowing(web), steps })
  expect([saw.a[0], saw.b[0]]).toEqual([expect.stringContaining('n=1 stored'), expect.stringContaining('n=11 stored')])
  await box.ok('browser', 'logout', web.host)
})

test('a redirect or a form that leads to a site off the list asks, and hands-free denies it', async () => {
  const access = allowing({ host: 'page.test' })
  const there = () => publicWeb.visits.filter(({ url }) => url === 'http://other.test/there')
  const denied = await runSteps(box, {
    access,
    approval: 'hands-free',
    steps: [browsing([open('http://page.test/'), click('Onward')])],
  })
  expect(denied.saw.a[1]).toContain("other.test is not one of this workflow's sites")
  expect(there()).toEqual([])

  const runId = await start({ access, steps: [browsing([open('http://page.test/'), click('Send')])] })
  const prompt = await box.waitForPrompt(runId)
  expect(prompt).toMatchObject({ text: 'In the browser, wants to open http://other.test/there', site: 'other.test' })
  expect(there()).toEqual([])
  await box.ok('answer', prompt.id, 'approve')
  expect((await endOf(box, runId)).saw.a[1]).toContain('heading "There"')
  expect(there()).toMatchObject([{ method: 'POST', body: 'a=1' }])
  expect(new Set(publicWeb.visits.map(({ url }) => new URL(url).host))).toEqual(new Set(['page.test', 'other.test']))
})

test('code signs in with a secret, and each of its parallel items has its own cookies', async () => {
  const web = await serve({ '/': '<form action="/enter" method="post"><input aria-label="Key" name="key"></form>' })
  await box.api.secrets.set.mutate({ name: 'KEY', value: 'key-204817', sites: [web.host] })
  const run = `
    const page = await tools.browser({ action: 'open', url: '${web.url}' })
    if (item % 2) return (await tools.browser({ action: 'open', url: '${web.url}/account' })).outline
    await tools.browser({ action: 'type', ref: page.elements[0].ref, text: secret('KEY') })
    await tools.browser({ action: 'press', key: 'Enter' })
    return (await tools.browser({ action: 'screenshot' })).outline.split('\\n')[0]`
  const { result } = await runSteps(box, {
    access: allowing(web, { secrets: ['KEY'] }),
    steps: [
      { id: 'list', type: 'code', run: 'return [0, 1, 2, 3, 4, 5]' },
      { id: 'each', type: 'code', forEach: { from: 'list' }, run },
    ],
  })
  expect(JSON.stringify(result).match(/Balance|Signed out/g)).toEqual(Array(3).fill(['Balance', 'Signed out']).flat())
  expect(web.visits.filter(({ body }) => body === 'key=key-204817')).toHaveLength(3)
})

test('a crash ends the browser, and the resumed agent repeats no click', async () => {
  const web = await serve({ '/': '<form method="post" action="/pay"><button>Pay</button></form>', '/pay': () => {} })
  const payments = () => web.visits.filter(({ url }) => url === '/pay')
  const runId = await start({
    access: allowing(web),
    steps: [browsing([open(web.url), click('Pay'), click('Pay'), open(web.url)])],
  })
  await until(() => payments().length > 0)
  const profile = `${box.userHome}/playwright_chromiumdev_profile`
  expect(isRunning(profile)).toBe(true)
  await box.restart()
  await until(() => !isRunning(profile))
  await box.ok('resume', runId)
  const { saw, outcome } = await endOf(box, runId)
  expect(saw.a.slice(1)).toEqual([
    expect.stringContaining('may or may not have taken effect'),
    expect.stringContaining('No page is open'),
    expect.stringContaining('button "Pay"'),
  ])
  expect(outcome).not.toBe('completed')
  expect(payments()).toHaveLength(1)
})

/** A script that signs in, waits for a person, and then does `last` with the page that it had. */
const interrupted = (url, last) => `
  const form = await tools.browser({ action: 'open', url: '${url}' })
  const page = await tools.browser({ action: 'click', ref: form.elements[0].ref })
  await tools.browser({ action: 'screenshot', saveTo: 'shot-' + run + '.png' })
  await tools.read_file({ path: '.env' }).catch(() => {})
  return (await tools.browser(${last})).outline`

test.each([
  ['retry', 'open', 'completed', /Balance 412/, 2],
  ['retry', 'click', 'completed', /Balance 412/, 2],
  ['skip', 'open', 'completed', /Signed out/, 1],
  ['fail', 'click', 'failed', /chose not to repeat/, 1],
  ['retry', 'changed', 'failed', /has changed/, 2],
] as const)(
  'after a crash, code asks before it signs in again: %s, then %s',
  async (answer, next, status, end, posts) => {
    let visits = 0
    const web = await serve({
      '/': '<form method="post" action="/in"><button>Sign in</button></form>',
      '/in': (_, response) =>
        void response
          .writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'id=1' })
          .end(`<a href="/account">Order ${next === 'changed' ? visits++ : 1}</a>`),
    })
    box.write('.env', 'KEY=1')
    const last =
      next === 'open'
        ? `{ action: 'open', url: '${web.url}/account' }`
        : `{ action: 'click', ref: page.elements[0].ref }`
    const runId = await start({
      access: allowing(web),
      steps: [{ id: 'a', type: 'code', run: interrupted(web.url, last) }],
    })
    const waiting = await box.waitForPrompt(runId)
    await box.restart()
    await box.ok('answer', waiting.id, 'approve')
    const prompt = await box.waitForPrompt(runId)
    expect(prompt).toMatchObject({ kind: 'recovery', subject: `click button "Sign in" on ${web.host}` })
    await box.ok('answer', prompt.id, answer)
    const { result, error } = await box.waitForStatus(runId, status)
    expect(error || result).toMatch(end)
    expect(web.visits.filter(({ method }) => method === 'POST')).toHaveLength(posts)
    if (answer !== 'retry' || next !== 'click') return
    await box.ok('record', runId, '--out', 'resumed.recording.yaml')
    await box.ok('test', 'resumed.recording.yaml')
  },
)

test('code that had only opened a page goes on unasked after a crash, and a re-run says what it did not check', async () => {
  let hangs = true
  const web = await serve({
    '/': '<a href="/account">Account</a>',
    '/slow': () => (hangs ? undefined : 'ok'),
  })
  const run = `const page = await tools.browser({ action: 'open', url: '${web.url}' })
    await tools.web_fetch({ url: '${web.url}/slow' })
    return (await tools.browser({ action: 'click', ref: page.elements[0].ref })).outline`
  const file = box.write('kept.tutti.json', { access: allowing(web), steps: [{ id: 'a', type: 'code', run }] })
  const runId = await startFile(box, file)
  await until(() => web.visits.some(({ url }) => url === '/slow'))
  hangs = false
  await box.restart()
  await box.ok('resume', runId)
  expect(await endOf(box, runId)).toMatchObject({ outcome: 'completed', result: expect.stringContaining('Signed out') })

  const opened = () => web.visits.filter(({ url }) => url === '/account').length
  expect(await box.ok('run', file, '--changed', '--dry-run')).toContain('pages in the browser')
  await box.ok('run', file, '--changed', '--wait')
  expect(opened()).toBe(1)
  await box.ok('rerun', runId, '--from', 'a', '--wait')
  expect(opened()).toBe(2)
})

test('code comes back to a page that had answered with an error, and not to the one before it', async () => {
  const web = await serve({ '/': '<a href="/missing">Order</a>' })
  box.write('.env', 'KEY=1')
  const run = `await tools.browser({ action: 'open', url: '${web.url}' })
    await tools.browser({ action: 'open', url: '${web.url}/missing' }).catch(() => {})
    await tools.read_file({ path: '.env' })
    return (await tools.browser({ action: 'read' })).outline`
  const runId = await start({ access: allowing(web), steps: [{ id: 'a', type: 'code', run }] })
  const waiting = await box.waitForPrompt(runId)
  await box.restart()
  await box.ok('answer', waiting.id, 'approve')
  expect((await endOf(box, runId)).result).toContain('Gone')
})

test('a step is told that the browser has died, and can start again', async () => {
  const web = await serve({})
  box.write('.env', 'KEY=1')
  const run = `const enter = { action: 'open', url: '${web.url}/enter' }
    await tools.browser(enter)
    await tools.read_file({ path: '.env' })
    const lost = await tools.browser({ action: 'read' }).catch((error) => error.message)
    return [String(lost), (await tools.browser(enter)).outline]`
  const runId = await start({ access: allowing(web), steps: [{ id: 'a', type: 'code', run }] })
  const waiting = await box.waitForPrompt(runId)
  const childOf = (pid, pattern) => Number(spawnSync('pgrep', ['-P', String(pid), '-f', pattern]).stdout)
  const host = () => childOf(box.endpoint().pid, 'browser-host')
  const browser = childOf(host(), 'playwright_chromiumdev_profile')
  expect(browser).toBeGreaterThan(1)
  process.kill(browser, 'SIGKILL')
  await until(() => !host())
  await box.ok('answer', waiting.id, 'approve')
  expect((await endOf(box, runId)).result).toMatch(/the browser has closed.*Balance 412/s)
})

test('the executable signs in with a secret, and does so again after a crash', async () => {
  const web = await serve({ '/': '<form action="/enter" method="post"><input type="password" name="p"></form>' })
  await using copy = sandbox()
  copyFileSync(join(ROOT, 'release/tutti'), copy.path('tutti'))
  await using alone = sandbox({ TUTTI_BROWSER: findChromium() }, [copy.path('tutti')])
  await alone.serve()
  await alone.api.secrets.set.mutate({ name: 'PIN', value: 'pin-5f1c9a77', sites: [web.host] })
  alone.write('.env', 'KEY=1')
  const run = `const [{ ref }] = (await tools.browser({ action: 'open', url: '${web.url}' })).elements
    await tools.browser({ action: 'type', ref, text: secret('PIN') })
    await tools.browser({ action: 'press', ref, key: 'Enter' })
    await tools.read_file({ path: '.env' })
    return (await tools.browser({ action: 'read' })).outline`
  const workflow = { access: allowing(web, { secrets: ['PIN'] }), steps: [{ id: 'a', type: 'code', run }] }
  const runId = await startFile(alone, alone.write('w.tutti.json', workflow))
  const waiting = await alone.waitForPrompt(runId)
  await alone.restart()
  await alone.ok('answer', waiting.id, 'approve')
  await alone.ok('answer', (await alone.waitForPrompt(runId)).id, 'retry')
  expect((await endOf(alone, runId)).result).toContain('Balance 412')
  expect(web.visits.flatMap(({ body }) => body || [])).toEqual(['p=pin-5f1c9a77', 'p=pin-5f1c9a77'])
})

test('a page that hangs loses its tab, and the next page opens', { timeout: 150_000 }, async () => {
  const web = await serve({ '/spin': '<script>for (;;);</script>', '/silent': () => {} })
  const steps = ['spin', 'silent'].map((id) => browsing([open(`${web.url}/${id}`), open(`${web.url}/account`)], { id }))
  const runId = await start({ access: allowing(web), steps })
  await until(() => web.visits.some(({ url }) => url === '/account'), 'the next page', 100_000)
  const expected = [expect.stringContaining('its tab was closed'), expect.stringContaining('Signed out')]
  expect((await endOf(box, runId)).saw).toEqual({ spin: expected, silent: expected })
})

test('stopping a run ends an action that hangs', async () => {
  const web = await serve({ '/': () => {} })
  const runId = await start({ access: allowing(web), steps: [browsing([open(web.url)])] })
  await until(() => web.visits.length > 0)
  await box.ok('stop', runId)
  await box.waitForStatus(runId, 'stopped')
})
