import { stringify } from 'yaml'
import * as z from 'zod'
import { withPauses } from '../collections/stages.ts'
import { messageOf, Refusal } from '../errors/refusal.ts'
import { clip } from '../text/format.ts'
import { readYamlInStages } from '../text/yaml.ts'
import { schemaFaults } from '../workflow/validate.ts'

export const RECORDING_VERSION = 1
export const MAX_RECORDING_BYTES = 50 * 2 ** 20
const MAX_PARTS = 3_000_000

const text = z.string()
const data = z.record(text, z.unknown())
const content = z.union([text, z.strictObject({ base64: z.base64() })])
/** The keys are paths relative to the working folder. */
const files = z.record(text, content)
/** Maps each path, relative to the step's folder, to a short hash of the file. */
const fingerprints = z.record(text, text)

const call = z.strictObject({
  tool: text,
  /** The input is a string if the model did not write a JSON object. */
  input: z.union([data, text]),
  /** The gate or the user refused the call. */
  refused: z.boolean().optional(),
  /** These files had been changed from outside the run by the time of the call. */
  found: files.optional(),
  /** The remaining fields are recorded only for tools that a replay does not run. */
  result: text.optional(),
  failed: z.boolean().optional(),
  data: z.unknown().optional(),
  saved: files.optional(),
})

const turn = z.strictObject({
  /** This says why the agent's previous answer was not accepted. */
  reminded: text.optional(),
  says: text.optional(),
  calls: z.array(call).optional(),
  finish: z.enum(['length', 'refused', 'malformed']).optional(),
})

const answer = z.strictObject({
  kind: text,
  subject: text.optional(),
  answer: text,
  note: text.optional(),
  fields: z.record(text, z.union([text, z.number(), z.boolean()])).optional(),
  timedOut: z.literal(true).optional(),
})

const task = z.strictObject({
  item: z.unknown().optional(),
  found: files.optional(),
  read: fingerprints.optional(),
  /** This is an index into the recording's `contexts`. */
  context: z.int().min(0).optional(),
  turns: z.array(turn).optional(),
  /** Holds the clock and seed of each script, and the times at which its calls were answered. */
  scripts: z
    .array(z.strictObject({ time: z.int(), seed: text.regex(/^[0-9a-f]{32}$/), times: z.array(z.int()).optional() }))
    .optional(),
  /** These are the calls that a program made, and no model asked for. `at` is the turn and the place in it. */
  calls: z.array(call.extend({ at: text })).optional(),
  command: z
    .strictObject({
      exit: z.int().nullable(),
      stdout: text.optional(),
      stderr: text.optional(),
      timedOut: z.boolean().optional(),
      truncated: z.boolean().optional(),
    })
    .optional(),
  checks: z
    .array(z.strictObject({ path: text, command: text, passed: z.boolean(), output: text.optional() }))
    .optional(),
  answers: z.array(answer).optional(),
  /** These are the task's outputs that no file tool wrote. */
  left: files.optional(),
  status: z.enum(['completed', 'failed', 'skipped', 'running']),
  error: text.optional(),
  /** The task failed the run, and a resume gave its step another attempt. */
  resumed: z.boolean().optional(),
  choice: text.optional(),
  result: z.unknown().optional(),
  wrote: fingerprints.optional(),
})

const recordingSchema = z.strictObject({
  recording: z.literal(RECORDING_VERSION),
  note: text.optional(),
  /** `file` is relative to the recording. */
  workflow: z.strictObject({ file: text, id: text }),
  models: z.array(text).optional(),
  run: text.regex(/^[\w-]{1,64}$/),
  date: z.iso.date(),
  status: z.enum(['completed', 'failed']),
  message: text.optional(),
  inputs: z.record(text, text).optional(),
  /** Steps read this as `trigger`. */
  trigger: z.unknown().optional(),
  unattended: z.boolean().optional(),
  /** A replay takes these files and folders from the recording, whatever the working folder holds now. */
  fixtures: z.array(text).optional(),
  /** `shared` holds the settings common to all steps, and `steps` holds each step's definition by path. */
  shared: data,
  steps: z.record(text, data),
  /** The keys are task addresses. */
  tasks: z.record(text, task),
  /** These are the sections that features added to the system prompt, such as skills. Memory is left out. */
  contexts: z.array(text).optional(),
  /** These tools were called, but a replay does not run them. */
  tools: z.array(z.strictObject({ name: text, description: text, schema: data })).optional(),
  attachments: z.record(text.regex(/^(?!\.\.?$)[^/\\\0]+$/), content).optional(),
  /** These are the files that the run looked at in the working folder, as it found them. */
  files: files.optional(),
  /** Holds a short hash of each script that a command or a check ran, by its path from the working folder. */
  scripts: fingerprints.optional(),
})

export type Recording = z.output<typeof recordingSchema>
export type RecordedTask = z.output<typeof task>
export type RecordedCall = z.output<typeof call>
export type RecordedAnswer = z.output<typeof answer>
export type Content = z.output<typeof content>
export type Files = z.output<typeof files>

export function writeRecording(recording: Recording, fileName: string): string {
  if (/\.json$/i.test(fileName)) return `${JSON.stringify(recording, null, 2)}\n`
  const yaml = stringify(recording, { lineWidth: 0, blockQuote: 'literal', aliasDuplicateObjects: false })
  return `# A recorded run. Replay it with: tutti test <this file>\n${yaml}`
}

/** `pause` is awaited between short pieces of the work. */
export async function readRecording(source: string, fileName: string, pause: () => unknown): Promise<Recording> {
  const refusal = (why: string): Refusal => new Refusal(`${fileName} ${why}`, 'invalid')
  let value: { recording?: unknown } | null
  try {
    const document = await withPauses(readYamlInStages(source, { maxParts: MAX_PARTS }), pause)
    if (document.errors[0]) throw document.errors[0]
    value = document.toJS({ maxAliasCount: 0 })
  } catch (error) {
    throw refusal(`is not valid YAML: ${clip(messageOf(error).split('\n')[0] ?? '', 200)}`)
  }
  if (typeof value?.recording !== 'number')
    throw refusal('is not a recording. Make one with: tutti record RUN --out FILE')
  if (value.recording > RECORDING_VERSION) throw refusal('was recorded by a newer Tutti. Update Tutti to replay it.')
  const parsed = recordingSchema.safeParse(value)
  if (!parsed.success) {
    const faults = schemaFaults(recordingSchema, value, parsed.error.issues.slice(0, 5))
    const lines = faults.map(({ path, message }) => `At ${path.join('.')}: ${message}`)
    throw refusal(`is damaged. Put it right, or record it again.\n${clip(lines.join('\n'), 1000)}`)
  }
  return parsed.data
}

/** Looks up only own keys, because the table came from a file and a key such as `constructor` must find nothing. */
export function own<T>(table: Record<string, T> | undefined, key: string): T | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined
}

/** Every call of a task, whether a model or a program made it. */
export function recordedCallsOf({
  turns = [],
  calls = [],
}: Pick<RecordedTask, 'turns' | 'calls'> = {}): RecordedCall[] {
  return [...turns.flatMap((turn) => turn.calls ?? []), ...calls]
}
