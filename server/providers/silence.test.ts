import { getEventListeners } from 'node:events'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createSilenceWatcher, Silence } from './silence.ts'

test('attempts that share a watcher each have their own time', () => {
  vi.useFakeTimers()
  onTestFinished(() => vi.useRealTimers())
  const watch = createSilenceWatcher(300_000)
  const [caller, quiet, began] = [new AbortController(), [], performance.now()]
  const attempt = (name) => watch(caller.signal, () => quiet.push([name, performance.now() - began]))

  const [silent, ended] = [attempt('silent'), attempt('ended')]
  vi.advanceTimersByTime(10_000)
  ended.end()
  const slow = attempt('slow')
  vi.advanceTimersByTime(90_000)
  slow.heard()
  vi.advanceTimersByTime(199_999)
  expect(silent.signal.aborted).toBe(false)
  vi.advanceTimersByTime(1)
  expect(silent.signal.reason).toBeInstanceOf(Silence)
  expect(quiet).toEqual([
    ['silent', 60_000],
    ['slow', 70_000],
    ['slow', 160_000],
  ])

  expect(slow.signal.aborted).toBe(false)
  caller.abort('stopped')
  expect([slow.signal.reason, ended.signal.aborted]).toEqual(['stopped', false])
  for (const each of [silent, slow]) each.end()
  expect(getEventListeners(caller.signal, 'abort')).toEqual([])
})
