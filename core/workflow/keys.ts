import * as z from 'zod'
import { SECRET_NAME, SECRET_NAME_FORM } from '../access/secrets.ts'
import { parsePath } from './value-path.ts'

// These are the schemas of keys that a workflow and several step types share.

export const MAX_CHECKS = 3
export const DEFAULT_CHECK_SECONDS = 120

export const id = z.string().regex(/^\p{L}[\p{L}\p{M}\p{N}_-]*$/u, 'must be a letter, then letters, digits, - and _')
export const secret = z.string().regex(SECRET_NAME, SECRET_NAME_FORM)
export const text = z.string()
export const path = z.string().min(1)
export const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String)
export const model = z
  .string()
  .min(1)
  .optional()
  .describe('The model, written as provider/model, or auto. Default: the default model.')

export const EFFORTS = ['none', 'low', 'medium', 'high', 'max'] as const
export type Effort = (typeof EFFORTS)[number]
export const effort = z.enum(EFFORTS).optional().describe("How much the model reasons. Default: the model's own.")

export const fallback = z
  .array(z.string().min(1))
  .optional()
  .describe('Models to try in order after an outage or a refusal, each as provider/model.')
export const maxOutputTokens = z
  .int()
  .min(16)
  .optional()
  .describe("The most tokens in one reply, reasoning included. Default: the model's own.")
export const batch = z
  .boolean()
  .optional()
  .describe(
    'Model calls go through the batch API of Anthropic, OpenAI or Gemini: half the price, and up to a day for each turn.',
  )

export const servers = z.union([z.enum(['all', 'none']), z.array(scalar)])

const output = z.strictObject({
  path,
  description: text.optional(),
  checks: z
    .array(scalar.pipe(z.string().trim().min(1)))
    .max(MAX_CHECKS)
    .optional()
    .describe('Commands that Tutti runs on the file. Each must exit with 0.'),
  checkSeconds: z.number().positive().max(3600).optional().describe('The time limit of each check. Default: 120.'),
})
export type Output = z.output<typeof output>

export const choiceKeys = {
  id,
  backTo: id.optional().describe('An earlier step to run again, with all between it and this one.'),
  max: z
    .int()
    .min(1)
    .optional()
    .describe('How often a backTo choice may be taken in a run. Default: 3, with no limit for a person.'),
}

export const commonKeys = {
  id,
  name: text.optional(),
  after: z
    .array(text)
    .default([])
    .describe('The steps that this one waits for. Write step.choice to follow one choice.'),
  if: scalar.pipe(z.string().trim().min(1)).optional().describe('A JavaScript expression. False skips the step.'),
  reads: z.array(path).default([]).describe('Files that must exist. They are handed to the step.'),
  outputs: z
    .array(z.union([path.transform((value): Output => ({ path: value })), output]))
    .default([])
    .describe('Files that the step must write.'),
  approve: z.boolean().default(false).describe('A person approves before the step starts.'),
  handoff: z
    .enum(['full', 'summary', 'files'])
    .default('full')
    .describe('What later steps get: its whole result, a summary, or the paths that it wrote.'),
  onFailure: z.enum(['fail', 'retry', 'ask', 'continue']).default('fail').describe('What happens if the step fails.'),
  forEach: z
    .strictObject({
      files: path.optional().describe('A pattern, such as invoices/*.pdf.'),
      from: text
        .refine((from) => parsePath(from) !== undefined, 'must be a step, or a list in its result such as a.items')
        .optional()
        .describe('A step, or a list in its result such as a.items.'),
      rows: path.optional().describe('A CSV, Excel or JSON Lines file.'),
      sheet: scalar.optional(),
      size: z.int().min(1).optional().describe('Makes each item a list of up to this many entries.'),
    })
    .refine(
      ({ files, from, rows }) => [files, from, rows].filter(Boolean).length === 1,
      'needs one of files, from and rows',
    )
    .refine(({ rows, sheet }) => sheet === undefined || rows !== undefined, 'takes sheet only with rows')
    .optional()
    .describe('Runs the step once for each matching file, each row of a sheet, or each entry of an earlier result.'),
}
