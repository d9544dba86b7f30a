import {
  chmodSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { systemClock } from '#server/system/clock.ts'
import { createLoader } from './load.ts'
import { outlineOf } from './outline.ts'
import { createSaver, revisionOf } from './save.ts'
import { createWatcher } from './watch.ts'

const TEXT = `\uFEFF# Team\r\nsteps:\r\n  - id: a # first\r\n    outputs: [x.md]\r\n  - id: b\r\n    after: [a] # then\r\n`
const rename = (name) => [{ type: 'setField', step: 'a', path: ['name'], value: name }]

function setUp(text = TEXT, name = 'team.tutti.yaml') {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'tutti-save-')))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const file = join(folder, name)
  writeFileSync(file, text)
  const loader = createLoader()
  return { folder, file, loader, saver: createSaver(loader), read: () => readFileSync(file, 'utf8') }
}

test('what is kept from a save equals a fresh reading, lines of faults included', () => {
  const { file, loader, saver } = setUp()
  for (const edit of [...rename('Å'), ...rename('B\nC')]) {
    saver.edit({ file }, [edit])
    expect(loader.read(file)).toEqual(createLoader().read(file))
  }
  writeFileSync(file, TEXT.replace('[a]', '[c]'))
  saver.edit({ file }, rename('D'), { draft: true })
  expect(loader.read(file).workflows[0].faults).toMatchObject([{ line: 7 }])
})

test('a hundred files that are read in turn are parsed once', () => {
  const { folder, loader } = setUp()
  const files = Array.from({ length: 100 }, (_, at) => join(folder, `${at}.tutti.yaml`))
  for (const file of files) writeFileSync(file, TEXT)
  const first = files.map(loader.read)
  expect(files.every((file, at) => loader.read(file) === first[at])).toBe(true)
})

test('a save keeps the mode and a link, and leaves no other file', () => {
  const { folder, file, saver, read } = setUp()
  chmodSync(file, 0o660)
  const link = join(folder, 'link.tutti.yaml')
  symlinkSync(file, link)
  const { revision } = saver.edit({ file: link }, rename('A'), { revision: revisionOf(TEXT) })
  expect(read()).toBe(TEXT.replace('# first\r\n', '# first\r\n    name: A\r\n'))
  expect(revision).toBe(revisionOf(read()))
  expect([statSync(file).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([0o660, true])
  expect(readdirSync(folder)).toHaveLength(2)
})

test('an outside change is never written over, even one made during the save', () => {
  const { folder, file, loader, saver, read } = setUp()
  writeFileSync(file, `${TEXT}# more\r\n`)
  expect(() => saver.edit({ file }, rename('A'), { revision: revisionOf(TEXT) })).toThrow('changed by something else')
  const racing = createSaver({
    ...loader,
    read(path) {
      const loaded = loader.read(path)
      writeFileSync(file, `${TEXT}# late\r\n`)
      return loaded
    },
  })
  expect(() => racing.edit({ file }, rename('A'))).toThrow('changed by something else')
  expect(read()).toBe(`${TEXT}# late\r\n`)
  expect(readdirSync(folder)).toHaveLength(1)
})

test('of two saves that pause side by side one is refused, and a stopped one writes nothing', async () => {
  const { file, saver, read } = setUp()
  const save = (name, signal?) => saver.editWithPauses({ file }, rename(name), { revision: revisionOf(TEXT) }, signal)
  const stop = new AbortController()
  const all = Promise.allSettled([save('Stopped', stop.signal), save('First'), save('Second')])
  stop.abort()
  const [stopped, first, second] = await all
  expect([stopped.reason.name, second.reason.code]).toEqual(['AbortError', 'stale'])
  expect(read()).toContain('name: First')
  expect(first.value.revision).toBe(revisionOf(read()))
})

test('undoing a removal brings its comments back, but never at the cost of an outside change', () => {
  const { file, saver, read } = setUp()
  const remove = [{ type: 'removeStep', step: 'a' }]
  saver.edit({ file }, saver.edit({ file }, remove).undo)
  expect(read()).toBe(TEXT)
  const { undo } = saver.edit({ file }, remove)
  writeFileSync(file, `${read()}# mine\r\n`)
  saver.edit({ file }, undo)
  expect(read()).toBe(`${TEXT}# mine\r\n`)
})

const STEPS = {
  a: '  # Finds\n  # things\n  - id: a # first\n    name: A\n    # model: x/y\n',
  b: '  # Writes\n  - id: b\n    instructions: |\n      Write.\n      # A heading\n',
  c: '  # Sends\n  - id: c # last\n    name: C\n    # more to come\n',
}
const listed = (...steps) => `# Team\nsteps:\n${steps.join('\n')}# The end\n`

test.each(Object.keys(STEPS))('step %s takes its own comments when it goes, and brings them back', (step) => {
  const { file, saver, read } = setUp(listed(...Object.values(STEPS)))
  const { undo } = saver.edit({ file }, [{ type: 'removeStep', step }])
  expect(read()).toBe(listed(...Object.values(STEPS).filter((text) => text !== STEPS[step])))
  writeFileSync(file, `name: Mine\n${read()}`)
  saver.edit({ file }, undo)
  expect(read()).toBe(`name: Mine\n${listed(...Object.values(STEPS))}`)
})

test('the last step brings its comments back too, and so does one that was cut from another file', () => {
  const { folder, file, saver, read } = setUp(listed(STEPS.b))
  const { undo } = saver.edit({ file }, [{ type: 'removeStep', step: 'b' }])
  const other = join(folder, 'other.tutti.yaml')
  writeFileSync(other, 'steps: []\n')
  saver.edit({ file: other }, undo)
  saver.edit({ file }, undo)
  expect([read(), readFileSync(other, 'utf8')]).toEqual([listed(STEPS.b), `steps:\n${STEPS.b}`])
})

test('a copy of a step has its comments, in its own file and in another', () => {
  const { folder, file, loader, saver, read } = setUp(listed(STEPS.a, STEPS.c))
  saver.edit({ file }, [{ type: 'addStep', step: { id: 'a-2', name: 'A' } }])
  expect(read()).toBe(listed(STEPS.a, STEPS.c, STEPS.a.replace('id: a', 'id: a-2')))
  const other = join(folder, 'other.tutti.yaml')
  writeFileSync(other, 'steps:\n- id: z\n')
  saver.opened(loader.read(file))
  saver.edit({ file: other }, [{ type: 'addStep', step: { id: 'c', name: 'C' } }])
  expect(readFileSync(other, 'utf8')).toBe(`steps:\n- id: z\n${STEPS.c.replace(/^ {2}/gm, '')}`)
})

test.each([
  ['team.tutti.yaml', TEXT],
  ['team.tutti.json', '{\n  "steps": [{ "id": "a", "outputs": ["x.md"] }]\n}\n'],
])('%s becomes a world, and its workflow keeps its id', (name, text) => {
  const { file, loader, saver, read } = setUp(text, name)
  saver.editWorld(file, { type: 'addWorkflow', id: 'other', name: 'Other' })
  saver.edit({ file, workflowId: 'other' }, [{ type: 'addStep', step: { id: 'use', reads: ['./x.md'] } }])
  expect(outlineOf(loader.read(file))).toMatchObject({
    isWorld: true,
    workflows: [
      { id: 'team', faults: 0 },
      { id: 'other', steps: 1 },
    ],
    shared: [{ name: 'x.md', writers: ['team'], readers: ['other'] }],
  })
  if (name.endsWith('json')) expect(JSON.parse(read()).workflows).toHaveLength(2)
  else expect(read().match(/#[ \w]*/g)).toEqual(['# Team', '# first', '# then'])
})

test('a file is still watched after it has been replaced', async () => {
  const { file } = setUp()
  const watcher = createWatcher(systemClock, console.error)
  onTestFinished(watcher.close)
  watcher.add(file)
  for (const text of ['one', 'two']) {
    const seen = new Promise((resolve) => watcher.changed.on(resolve))
    writeFileSync(`${file}~`, text)
    renameSync(`${file}~`, file)
    expect(await seen).toBe(file)
  }
})
