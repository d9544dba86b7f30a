// Compares the CPU time of `search_files` with ripgrep's, and times the reading and the refusal of documents.
// It also checks that the time to parse Markdown grows no faster than the text.
// `--against FOLDER` names another built checkout, such as the last release, whose reader must not be faster.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { parseArgs } from 'node:util'
import { systemClock } from '#server/system/clock.ts'
import { createDocuments, type Documents } from '#server/tools/documents/read.ts'
import { searchFilesTool } from '#server/tools/files/search.ts'
import type { ToolContext } from '#server/tools/tool.ts'
import { excel, p, pdf, word } from '#test/support/documents.ts'
import { figure, median, printTable, printTargets, type Target } from './support/report.ts'

const RUNS = 7
/** A file is read in a few milliseconds, so its best time takes more runs to find. */
const READS = 15
const { against } = parseArgs({ options: { against: { type: 'string' } } }).values
const times = (count: number, make: (at: number) => string): string[] =>
  Array.from({ length: count }, (_, at) => make(at))
const line = (at: number): string => `Line ${at} of the report says what the team found in the figures`
const targets: Target[] = []

async function compareSearch(): Promise<void> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'tutti-reading-')))
  for (let at = 0; at < 5000; at++) {
    mkdirSync(join(folder, `d${at % 100}`), { recursive: true })
    writeFileSync(join(folder, `d${at % 100}`, `${at}.ts`), times(150, line).join('\n') + (at % 500 ? '' : '\nneedle'))
  }
  const { signal } = new AbortController()
  const context = {
    folder,
    home: join(folder, '.home'),
    attachments: [],
    signal,
    redact: String,
  } as unknown as ToolContext
  const [ours, theirs]: [number[], number[]] = [[], []]
  for (let run = 0; run < RUNS; run++) {
    const before = process.cpuUsage()
    await searchFilesTool.run({ pattern: 'nee+dle' }, context)
    const { user, system } = process.cpuUsage(before)
    ours.push((user + system) / 1000)
    const timed = 'TIMEFORMAT="%3U %3S"; { time rg -Sn "nee+dle" . >/dev/null; } 2>&1'
    const [inUser, inSystem] = String(execFileSync('bash', ['-c', timed], { cwd: folder })).split(' ')
    theirs.push((Number(inUser) + Number(inSystem)) * 1000)
  }
  rmSync(folder, { recursive: true })
  targets.push({ what: "search_files, times ripgrep's CPU", measured: median(ours) / median(theirs), atMost: 1.5 })
}

const prose = (mark: number): string =>
  `BT /F 9 Tf 14 TL 40 760 Td ${times(40, (at) => `(${line(at + mark)}) '`).join(' ')} ET`

const FILES: Record<string, (mark: number) => string | Buffer> = {
  PDF: (mark) => pdf(times(20, () => prose(mark))),
  'PDF with ruled lines': (mark) =>
    pdf(times(20, () => prose(mark) + times(40, (at) => ` 40 ${742 - 14 * at} 400 0.5 re f`).join(''))),
  Word: (mark) => word(times(4000, (at) => p(line(at + mark))).join('')),
  Excel: (mark) => excel(times(4000, (at) => `<row>${`<c><v>${at + mark}</v></c>`.repeat(8)}</row>`).join('')),
  Text: (mark) => times(100_000, (at) => line(at + mark)).join('\n'),
  'Damaged PDF': (mark) => `%PDF-1.4\n${times(20_000, (at) => line(at + mark)).join('\n')}`,
  'Oversized file': () => Buffer.alloc(51 * 2 ** 20),
}

async function compareReading(): Promise<void> {
  const readers: Documents[] = [createDocuments(join(import.meta.dirname, '..'), systemClock)]
  if (against) {
    const other = await import(pathToFileURL(resolve(against, 'server/tools/documents/read.ts')).href)
    readers.push(other.createDocuments(resolve(against), systemClock))
  }
  const rows: string[][] = []
  for (const [kind, make] of Object.entries(FILES)) {
    const spans = readers.map((): number[] => [])
    for (let run = 0; run < READS; run++) {
      const bytes = Buffer.from(make(run))
      // They take turns to go first, since the first pays for collecting what making the file left behind.
      const turns = [...readers.entries()]
      for (const [index, reader] of run % 2 ? turns.reverse() : turns) {
        const began = performance.now()
        await reader.read(bytes, kind).catch((error) => {
          if (!/damaged|larger than/.test(error.message) || !/Damaged|Oversized/.test(kind)) throw error
        })
        spans[index]?.push(performance.now() - began)
      }
    }
    const [ours = 0, theirs] = spans.map((each) => Math.min(...each))
    rows.push([kind, figure(ours), theirs === undefined ? '' : figure(theirs)])
    if (theirs && kind !== 'Oversized file')
      targets.push({ what: `${kind}, times the other's time`, measured: ours / theirs, atMost: 1 })
  }
  for (const reader of readers) reader.close()
  printTable(['Best time, ms', 'This checkout', 'The other'], rows)
}

const MARKDOWN: Record<string, (at: number) => string> = {
  'separate quotes': (at) => `> ${line(at)}\n\n`,
  'lines in one paragraph': (at) => `**${at}** ~~${line(at)}~~\n`,
}

async function timeMarkdown(): Promise<void> {
  const documents = createDocuments(join(import.meta.dirname, '..'), systemClock)
  for (const [kind, make] of Object.entries(MARKDOWN)) {
    const spans: number[] = []
    // The first warms the parser up.
    for (const count of [2000, 2000, 8000]) {
      const began = performance.now()
      await documents.inHost({ kind: 'addresses', name: kind, texts: [times(count, make).join('')] })
      spans.push(performance.now() - began)
    }
    const [, few = 1, many = 0] = spans
    targets.push({ what: `Markdown with four times the ${kind}, times the time`, measured: many / few, atMost: 6 })
  }
  documents.close()
}

await compareReading()
await timeMarkdown()
await compareSearch()
printTargets(targets)
