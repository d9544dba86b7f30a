import { rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { sandbox, TUTTI } from './support/harness.ts'

const box = sandbox()
const endpointFile = join(box.home, 'local-api/endpoint.json')
const address = () => JSON.parse(box.read(endpointFile))
const path = box.write('ask.tutti.json', {
  inputs: { n: {} },
  steps: [{ id: 'ask', type: 'human', instructions: 'Is {{inputs.n}} right?' }],
})

beforeAll(async () => {
  await box.serve()
  await box.ok('api', 'on')
})
afterAll(box.close)

async function connect(sdk: string) {
  const { url, token } = address()
  const [info, options] = [
    { name: 'test', version: '1' },
    { requestInit: { headers: { authorization: `Bearer ${token}` } } },
  ]
  const client = sdk === '1.x' ? new OldClient(info) : new Client(info, { versionNegotiation: { mode: 'auto' } })
  await client.connect(new (sdk === '1.x' ? OldTransport : StreamableHTTPClientTransport)(new URL(url), options))
  async function call(name: string, input = {}) {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: input })
    if (isError) throw new Error(content[0].text)
    expect(JSON.parse(content[0].text)).toEqual(structuredContent)
    return structuredContent
  }
  return { client, call, [Symbol.asyncDispose]: () => client.close() }
}

function post(token: string, body = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}') {
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  }
  return fetch(`${box.endpoint().url}/mcp`, { method: 'POST', headers, body }).then(({ status }) => status)
}

test.each(['current', '1.x'])('the %s client runs, answers and stops a workflow', async (sdk) => {
  await using mcp = await connect(sdk)
  const names = (await mcp.client.listTools()).tools.map(({ name }) => name)
  expect(names).toEqual(['run_workflow', 'get_run', 'stop_run', 'answer_prompt', 'list_workflows', 'add_factory_item'])
  const { runId } = await mcp.call('run_workflow', { path, inputs: { n: 7 } })
  const { openPrompts } = await mcp.call('get_run', { runId, waitSeconds: 40 })
  expect(openPrompts).toMatchObject([{ kind: 'human', text: 'Is 7 right?' }])
  await mcp.call('answer_prompt', { promptId: openPrompts[0].id, answer: 'continue' })
  expect(await mcp.call('get_run', { runId, waitSeconds: 40 })).toMatchObject({ status: 'completed' })
  expect(await box.api.runs.events.query({ runId })).toContainEqual(expect.objectContaining({ via: 'mcp' }))

  const second = await mcp.call('run_workflow', { path, inputs: { n: 8 } })
  expect(await mcp.call('stop_run', { runId: second.runId })).toMatchObject({ status: 'stopped' })
  expect((await mcp.call('list_workflows')).workflows).toMatchObject([{ path, workflowId: 'ask' }])
})

test.each(['current', '1.x'])('the %s client gets a long result whole, as text and as data', async (sdk) => {
  await using mcp = await connect(sdk)
  const line = '"long-result-1" \\ é😀\n'
  const run = `return ${JSON.stringify(line)}.repeat(20000)`
  const long = box.write('long.tutti.json', { steps: [{ id: 'long', type: 'code', run }] })
  await box.ok('trust', long, '--yes')
  const { runId } = await mcp.call('run_workflow', { path: long })
  const { result, overview, recordDir } = await mcp.call('get_run', { runId, waitSeconds: 40 })
  const recorded = JSON.parse(box.read(join(recordDir, 'result.json'))).result
  expect([result, overview.agents[0].result, recorded].map((text) => text === line.repeat(20000))).toEqual([
    true,
    true,
    true,
  ])
})

test.each(['auto', 'legacy'])('tutti mcp serve offers a trusted workflow as a tool (%s)', async (mode) => {
  const inputs = { amount: { description: 'In euros' }, rate: { default: '2' } }
  const workflow = {
    description: 'Quotes.',
    inputs,
    steps: [{ id: 'sum', type: 'code', run: 'return inputs.amount * inputs.rate' }],
  }
  const file = box.write('Price quote.tutti.json', workflow)
  expect(await box.ok('mcp', 'offer', file)).toContain('Price_quote')
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } })
  await using _ = { [Symbol.asyncDispose]: () => client.close() }
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [TUTTI, 'mcp', 'serve'], env: box.env }),
  )
  const offered = async () => (await client.listTools()).tools.find(({ name }) => name === 'Price_quote')
  expect((await offered()).inputSchema).toMatchObject({
    required: ['amount'],
    properties: { amount: { type: 'string', description: 'In euros' }, rate: { type: 'string', default: '2' } },
  })
  const call = (input) => client.callTool({ name: 'Price_quote', arguments: input })
  expect((await call({ amount: 21 })).structuredContent).toMatchObject({ status: 'completed', result: '42' })
  const together = await Promise.all([1, 2, 3].map((amount) => call({ amount })))
  expect(together.map(({ structuredContent }) => structuredContent?.result)).toEqual(['2', '4', '6'])
  expect((await call({})).isError).toBe(true)

  await box.api.localApi.set.mutate({ mode: 'off' })
  expect(await call({ amount: 1 })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('is off') }],
  })
  await box.api.localApi.set.mutate({ mode: 'on' })
  box.write(file, { ...workflow, access: { commands: true } })
  expect(await offered()).toBeUndefined()
  await expect(box.api.localApi.offer.mutate({ file, on: true })).rejects.toThrow('not confirmed')
  await box.api.localApi.offer.mutate({ file, on: false })
  rmSync(file)
})

test("the token reaches neither the window's runs nor access that is not confirmed", async () => {
  await using mcp = await connect('current')
  const { runId } = await box.api.runs.start.mutate({ file: path, inputs: { n: '1' } })
  const { id } = await box.waitForPrompt(runId)
  await expect(mcp.call('answer_prompt', { promptId: id, answer: 'continue' })).rejects.toThrow('only its owner')
  await expect(mcp.call('stop_run', { runId })).rejects.toThrow('only its owner')
  expect((await box.api.runs.result.query({ runId })).status).toBe('waiting')
  const command = box.write('c.tutti.json', { steps: [{ id: 'c', type: 'command', run: 'true' }] })
  await expect(mcp.call('run_workflow', { path: command })).rejects.toThrow('not confirmed')
  await expect(mcp.call('run_workflow', { path: 'ask.tutti.json' })).rejects.toThrow('absolute')
})

test('a call over 4 MB is refused', async () => {
  const padded = (bytes: number) => '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'.padEnd(bytes)
  expect(await post(address().token, padded(4 * 2 ** 20))).toBe(200)
  expect(await post(address().token, padded(4 * 2 ** 20 + 1))).toBe(413)
})

test('a token outlasts a restart, and fails at once when it is rotated or the API is shut', async () => {
  const old = address().token
  await box.restart()
  expect(await post(old)).toBe(200)
  await box.ok('api', 'rotate')
  const { url, token, pid } = address()
  expect([await post(old), await post(token), pid]).toEqual([401, 200, box.endpoint().pid])
  expect(statSync(endpointFile).mode & 0o777).toBe(0o600)
  expect(JSON.parse(await box.ok('api', 'config')).mcpServers.tutti).toMatchObject({
    url,
    headers: { Authorization: `Bearer ${token}` },
  })
  await box.ok('api', 'cli')
  expect([await post(token), box.exists(endpointFile)]).toEqual([401, false])
})
