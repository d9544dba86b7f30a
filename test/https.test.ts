import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { createSecureServer } from 'node:http2'
import { createServer } from 'node:https'
import { json } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { readRequest, writeReply } from '#server/providers/scripted/wire.ts'
import { sandbox } from './support/harness.ts'
import { site } from './support/site.ts'
import { agent, call, playReplies } from './support/steps.ts'

const CERTIFICATE = 'req -x509 -newkey rsa:2048 -nodes -days 2 -addext subjectAltName=IP:127.0.0.1'.split(' ')

function keysOf(box, name) {
  const own = ['-subj', `/CN=${name}`, '-keyout', `${name}.key`, '-out', `${name}.pem`]
  execFileSync('openssl', [...CERTIFICATE, ...own], { cwd: box.folder, stdio: 'pipe' })
  return { key: box.read(`${name}.key`), cert: box.read(`${name}.pem`) }
}

test("https takes the owner's own authority, and says why another site fails", async () => {
  await using box = sandbox()
  const plain = await site(() => 'plain')
  onTestFinished(plain.close)
  async function secure(name) {
    const server = createServer(keysOf(box, name), (_, response) => response.end('Over TLS'))
    onTestFinished(() => server.close().closeAllConnections())
    await once(server.listen(0, '127.0.0.1'), 'listening')
    return `127.0.0.1:${server.address().port}`
  }
  const sites = [await secure('known'), await secure('unknown'), plain.host]
  await box.serve({ env: { NODE_EXTRA_CA_CERTS: box.path('known.pem') } })
  await box.provider(playReplies)
  const steps = [
    agent(
      'a',
      sites.map((host) => call('web_fetch', { url: `https://${host}/` })),
    ),
  ]
  const runId = await box.run(box.write('w.tutti.json', { access: { web: 'approved', sites }, steps }))
  expect(JSON.parse((await box.waitForStatus(runId, 'completed')).result)).toEqual(
    ['Over TLS', 'NODE_EXTRA_CA_CERTS', 'does not speak https'].map((text) => expect.stringContaining(text)),
  )
})

test('a provider that speaks only HTTP/2 can refuse, break off and answer', async () => {
  await using box = sandbox()
  let requests = 0
  const server = createSecureServer(keysOf(box, 'known'), async (request, response) => {
    const events = writeReply(readRequest(await json(request)), { text: 'Grüße over HTTP/2' })
    if (++requests === 1) return void response.writeHead(429, { 'retry-after-ms': '1' }).end('Slow down')
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    if (requests === 2) response.write(events[1], () => response.stream.destroy(new Error('Broken')))
    else response.end(events.join(''))
  })
  onTestFinished(() => void server.close())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  await box.serve({ env: { NODE_EXTRA_CA_CERTS: box.path('known.pem') } })
  const where = ['--kind', 'openai-compatible', '--base-url', `https://127.0.0.1:${server.address().port}/v1`]
  await box.ok('provider', 'add', 'far', ...where, '--model', 'stand-in')
  const runId = await box.run(box.write('w.tutti.json', { steps: [{ id: 'a', instructions: 'Greet.' }] }))
  expect((await box.waitForStatus(runId, 'completed')).result).toBe('Grüße over HTTP/2')
  expect(requests).toBe(3)
})
