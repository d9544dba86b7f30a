import * as z from 'zod'
import { Refusal } from '#core/errors/refusal.ts'
import { success } from '#core/run/message.ts'
import { tableFormatOf } from '#core/tables/format.ts'
import { count } from '#core/text/format.ts'
import { stringifyJson } from '#core/text/json.ts'
import { writeEffect } from '../files/shared.ts'
import { locate } from '../paths.ts'
import { type AnyTool, defineTool } from '../tool.ts'
import { MAX_ROWS, type TableRow } from './table.ts'

const PREVIEWED_ROWS = 50

/** `z.record` would copy every row. */
const row = z.custom<TableRow>().check(({ value: input, issues }) => {
  if (!z.core.util.isPlainObject(input)) issues.push({ code: 'invalid_type', expected: 'record', input })
})

export const writeTableTool: AnyTool<'write_table'> = defineTool({
  name: 'write_table',
  description: 'Add rows to a .csv, .xlsx or .jsonl file. upsert updates the row with the same key column.',
  input: z.object({
    path: z.string(),
    rows: z.preprocess((rows) => (row.safeParse(rows).success ? [rows] : rows), z.array(row).max(MAX_ROWS)),
    mode: z.enum(['append', 'upsert', 'replace']).optional(),
    key: z.union([z.string(), z.array(z.string()).min(1)]).optional(),
    sheet: z.string().optional(),
  }),
  schema: {
    type: 'object',
    properties: {
      path: { type: 'string' },
      rows: { type: 'array', items: { type: 'object', additionalProperties: true } },
      mode: { type: 'string', enum: ['append', 'upsert', 'replace'] },
      key: { type: 'string' },
      sheet: { type: 'string' },
    },
    required: ['path', 'rows'],
  },
  effect({ path, rows, mode = 'append', key }, context) {
    if (!tableFormatOf(path))
      throw new Refusal(`${path} must end in .csv, .tsv, .xlsx or .jsonl. Name a sheet in "sheet".`)
    if (mode === 'upsert' && !key) throw new Refusal('An upsert needs "key": the column that tells rows apart.')
    if (mode === 'append' && key) throw new Refusal('"key" is for mode "upsert". Add that mode, or leave the key out.')
    const lines = rows.slice(0, PREVIEWED_ROWS).map((each) => stringifyJson(each))
    return writeEffect(context, path, [`${mode}: ${count(rows.length, 'row')}`, ...lines].join('\n'))
  },
  repeatable: true,
  async run({ path, rows, mode, key, sheet }, context) {
    const { absolute, relative } = locate(context, path, 'write')
    const write = {
      rows,
      sheet: sheet || undefined,
      key: mode === 'upsert' ? [key ?? []].flat() : undefined,
    }
    const { added, updated } = await context.writeRows(absolute, write, mode === 'replace')
    const done =
      mode === 'replace'
        ? `Replaced the rows of ${relative} with ${added}`
        : `Added ${count(added, 'row')} to ${relative}`
    return {
      ...success(mode === 'upsert' ? `${done}, and changed ${updated}.` : `${done}.`),
      data: { path: relative, added, updated },
    }
  },
})
