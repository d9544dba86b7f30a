import { expect, test } from 'vitest'
import { resolved } from '#test/support/journal.ts'
import { grantsOf, newGrants } from './grants.ts'

const grants = (data, nested?, folder?) =>
  grantsOf(resolved({ steps: [{ id: 'a' }], ...data }, nested, folder), (each) => each === '/work')
const keys = (...args) =>
  grants(...args)
    .map(({ key }) => key)
    .sort()
const command = (run, more = {}) => ({ id: 'c', type: 'command', run, ...more })

test.each([
  [{}, []],
  [{ approval: 'ask' }, []],
  [{ approval: 'hands-free' }, ['hands-free']],
  [{ access: { commands: true } }, ['commands']],
  [{ access: { commands: ['ls', 'ls', 'make'] } }, ['command:ls', 'command:make']],
  [{ access: { git: 'commit' } }, ['git-commit:/work', 'git:/work']],
  [{ access: { sites: ['a.test'] } }, []],
  [{ access: { web: 'approved', sites: ['a.test'] } }, ['site:a.test', 'web']],
  [{ access: { web: 'anywhere' } }, ['web', 'web:anywhere']],
  [{ access: { env: ['CI'] } }, ['env:CI']],
  [{ steps: [command('make')] }, ['run:make']],
  [
    { access: { secrets: ['KEY'] }, steps: [command('make', { secrets: ['KEY'] })] },
    ['run:make', 'secret:KEY', 'secret:KEY:make'],
  ],
  [{ steps: [{ id: 'a', outputs: [{ path: 'a.md', checks: ['lint'] }] }] }, ['check:lint']],
  [{ triggers: { schedules: [{ cron: '0 8 * * 1' }] } }, ['trigger:schedule:0 8 * * 1:']],
  [{ sendTo: [{ url: 'https://a.test/hook' }] }, ['sendTo:https://a.test/hook']],
])('%j asks for %j', (data, expected) => expect(keys(data)).toEqual(expected))

test.each([
  ['none', ['folder']],
  ['read', ['folder', 'read']],
  ['edit', ['edit', 'folder', 'read']],
  ['write', ['edit', 'folder', 'read', 'write']],
])('files: %s in another folder asks for %j', (files, kinds) => {
  expect(keys({ access: { files } }, {}, '/other')).toEqual(kinds.map((kind) => `${kind}:/other`))
})

test('a nested workflow adds what it runs, but not its triggers', () => {
  const inner = resolved({ steps: [command('make')], triggers: { schedules: [{ cron: '0 8 * * 1' }] } })
  expect(keys({ steps: [{ id: 'w', type: 'workflow', file: 'w.tutti.yaml' }] }, { w: inner })).toEqual(['run:make'])
})

test('a changed command must be confirmed again, and narrower access need not', () => {
  const confirmed = grants({ access: { git: 'commit' }, steps: [command('make')] })
  const wanted = grants({ access: { git: 'read' }, steps: [command('make all')] })
  expect(newGrants(wanted, confirmed)).toEqual([{ key: 'run:make all', text: 'run `make all`' }])
})

test('trust speaks of agents only if the workflow has one', () => {
  const access = { web: 'approved', sites: ['a.test'] }
  const texts = (step) => grants({ access, steps: [step] }).map(({ text }) => text)
  expect(texts({ id: 'a' })).toEqual(['let agents search the web, and ask to reach sites', 'let agents reach a.test'])
  for (const step of [{ type: 'llm' }, { type: 'code', run: 'return 1' }])
    expect(texts({ id: 'a', ...step }).join()).toMatch(/^let steps search the web.*let steps reach a\.test$/)
})
