// Labels tickets with LangGraph.js or Mastra on Anthropic's API. Arguments: the peer, the mode, the base URL, the key
// and the folder of the tickets. In the mode `tuned`, the policy is marked for the cache and one ticket goes first. The
// mode `guarded` also gives the date and the rule on outside content, as Tutti does.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'

type Label = (tickets: string[]) => Promise<unknown>

const MODEL = 'claude-sonnet-4-6'
const AT_ONCE = 8
const [peer, mode, baseURL, apiKey, folder] = process.argv.slice(2)
const isTuned = mode !== 'default'
const read = (name: string): string => readFileSync(join(folder, name), 'utf8')
const system = mode === 'guarded' ? read('guarded.txt') : `${read('instructions.txt')}\n\n${read('policy.md')}`
const mark = { type: 'ephemeral' } as const

async function langGraph(): Promise<Label> {
  const { ChatAnthropic } = await import('@langchain/anthropic')
  const { Annotation, Send, START, StateGraph } = await import('@langchain/langgraph')
  const model = new ChatAnthropic({ model: MODEL, apiKey, anthropicApiUrl: baseURL.replace(/\/v1$/, '') })
  const content = isTuned ? [{ type: 'text', text: system, cache_control: mark }] : system
  const labels = Annotation<string[]>({ reducer: (all, more) => all.concat(more), default: () => [] })
  const graph = new StateGraph(Annotation.Root({ tickets: Annotation<string[]>(), labels }))
    .addNode('label', async ({ ticket }: { ticket: string }) => {
      const reply = await model.invoke([
        { role: 'system', content },
        { role: 'user', content: ticket },
      ])
      return { labels: [reply.text] }
    })
    .addConditionalEdges(START, ({ tickets }) => tickets.map((ticket) => new Send('label', { ticket })), ['label'])
    .compile()
  return (tickets) => graph.invoke({ tickets }, { maxConcurrency: AT_ONCE })
}

async function mastra(): Promise<Label> {
  const { createAnthropic } = await import('@ai-sdk/anthropic')
  const { Agent } = await import('@mastra/core/agent')
  const { createStep, createWorkflow } = await import('@mastra/core/workflows')
  const { z } = await import('zod')
  const agent = new Agent({
    id: 'label',
    name: 'label',
    model: createAnthropic({ baseURL, apiKey })(MODEL),
    instructions: isTuned
      ? { role: 'system', content: system, providerOptions: { anthropic: { cacheControl: mark } } }
      : system,
  })
  const step = createStep({
    id: 'label',
    inputSchema: z.string(),
    outputSchema: z.string(),
    execute: async ({ inputData }) => (await agent.generate(inputData)).text,
  })
  const list = z.array(z.string())
  const workflow = createWorkflow({ id: 'tickets', inputSchema: list, outputSchema: list })
    .foreach(step, { concurrency: AT_ONCE })
    .commit()
  return async (tickets) => (await workflow.createRun()).start({ inputData: tickets })
}

const label = await (peer === 'mastra' ? mastra() : langGraph())
const tickets = read('tickets.csv').trim().split('\n').slice(1)
if (isTuned) await label(tickets.splice(0, 1))
await label(tickets)
