import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { Agent } from 'undici'
import { expect, onTestFinished, test, vi } from 'vitest'
import { ask, openProviders } from '#test/support/providers.ts'
import { standIn } from '#test/support/stand-in.ts'
import { createHttp } from './http.ts'
import { proxyFor } from './proxy.ts'

/** Answers every request itself, and refuses every tunnel. */
async function mockProxy() {
  const seen = []
  const server = createServer(async (request, response) => {
    seen.push([request.url, request.headers['proxy-authorization'], await text(request)])
    response.end('{"data":[{"id":"far"}]}')
  })
  server.on('connect', (_, socket) => socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n'))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const host = `127.0.0.1:${server.address().port}`
  return { seen, host, env: { HTTP_PROXY: `http://me:hunter2@${host}` } }
}

test('a provider elsewhere is reached through the proxy, and one on loopback directly', async () => {
  const { seen, env, host } = await mockProxy()
  const local = await standIn(() => 'ok')
  const { providers, close } = openProviders({ env })
  onTestFinished(async () => void (await Promise.all([local.close(), close()])))
  const at = (baseUrl) => ({ name: 'p', kind: 'openai-compatible', baseUrl })
  expect(await providers.listModels(at('http://page.test/v1'))).toEqual(['far'])
  expect(await providers.listModels(at(local.url))).toEqual(['stand-in'])
  expect(seen).toEqual([['http://page.test/v1/models', `Basic ${btoa('me:hunter2')}`, '']])
  for (const kind of ['openai-compatible', 'anthropic']) {
    const { message } = await providers.test({ ...at('https://page.test/v1'), kind, model: 'm' })
    expect(message).toContain(`Could not reach https://page.test through the proxy http://${host}`)
    expect(message).not.toContain('hunter2')
  }
})

test('fetch carries a body of any kind', async () => {
  const { seen, env } = await mockProxy()
  const http = createHttp(env)
  onTestFinished(http.close)
  const response = await http.fetch('http://page.test/', { method: 'POST', body: new URLSearchParams({ a: 'b c' }) })
  expect(await response.json()).toEqual({ data: [{ id: 'far' }] })
  expect(seen[0][2]).toBe('a=b+c')
})

test("the HTTP library's own limit of five minutes cannot cut a provider's time-out short", async () => {
  const dispatch = vi.spyOn(Agent.prototype, 'dispatch')
  const local = await standIn(() => 'ok')
  const { providers, close } = openProviders()
  onTestFinished(async () => void (await Promise.all([local.close(), close(), dispatch.mockRestore()])))
  for (const kind of ['openai-compatible', 'anthropic']) {
    await providers.add({ name: kind, kind, baseUrl: local.url })
    await ask(await providers.get(`${kind}/m`)).catch(() => {})
  }
  const limits = { headersTimeout: 0, bodyTimeout: 0 }
  expect(dispatch.mock.calls.map(([options]) => options)).toMatchObject([limits, limits])
})

test.each([
  ['https://a.test', { HTTPS_PROXY: 's:1', HTTP_PROXY: 'p:1' }, 's:1'],
  ['http://a.test', { HTTPS_PROXY: 's:1' }, undefined],
  ['http://[::1]:8', { http_proxy: 'p:1' }, undefined],
  ['http://127.0.0.1.a.test', { http_proxy: 'p:1' }, 'p:1'],
  ['http://x.a.test', { http_proxy: 'p:1', NO_PROXY: 'b.test, .a.test' }, undefined],
  ['http://xa.test', { http_proxy: 'p:1', NO_PROXY: 'a.test' }, 'p:1'],
  ['https://a.test', { http_proxy: 'p:1', NO_PROXY: 'a.test:443' }, undefined],
  ['http://a.test', { http_proxy: 'p:1', NO_PROXY: '*' }, undefined],
])('%s under %j goes through %s', (url, env, proxy) => {
  expect(proxyFor(new URL(url), env)?.host).toBe(proxy)
})

/** Sends early hints and one piece of a body, and then keeps the connection open. */
async function endlessServer() {
  const [paths, closed] = [[], Promise.withResolvers()]
  const server = createServer((request, response) => {
    paths.push(request.url)
    response.on('close', closed.resolve)
    response.writeEarlyHints({ link: '</a.css>; rel=preload' })
    response.write('piece')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const http = createHttp({})
  onTestFinished(() => http.close().then(() => server.close().closeAllConnections()))
  return { http, paths, closed: closed.promise, url: `http://127.0.0.1:${server.address().port}` }
}

test.each(['throws', 'aborts'])('a stream whose receiver %s fails with that cause, and is closed', async (how) => {
  const { http, url, closed } = await endlessServer()
  const [controller, cause, got] = [new AbortController(), new Error('Enough.'), []]
  const streaming = http.stream(url, { signal: controller.signal }, ({ statusCode }) => {
    got.push(statusCode)
    return (bytes) => {
      got.push(String(bytes))
      if (how === 'throws') throw cause
      controller.abort(cause)
    }
  })
  await expect(streaming).rejects.toBe(cause)
  await closed
  expect(got).toEqual([200, 'piece'])
})

test('a stream that is aborted while it connects is never sent', async () => {
  const { http, url, paths } = await endlessServer()
  await http.load()
  const [first, second] = [new AbortController(), new AbortController()]
  const early = http.stream(`${url}/early`, { signal: first.signal }, () => () => {})
  queueMicrotask(() => first.abort('stopped'))
  await expect(early).rejects.toBe('stopped')
  const later = http.stream(`${url}/later`, { signal: second.signal }, () => () => second.abort('read'))
  await expect(later).rejects.toBe('read')
  expect(paths).toEqual(['/later'])
})
