import { expect, test } from 'vitest'
import { stringifyJson } from '../text/json.ts'
import { createJsonRoom, jsonLength, jsonLengthBound } from './size.ts'

test.each([['\0\0'], [-0.0000012345678901234567], [10n ** 40n], [{ '\0': [null, false, [], {}] }]])(
  'the JSON of %o is within its bound',
  (value) => expect(jsonLengthBound(value)).toBeGreaterThanOrEqual(stringifyJson(value).length),
)

test('a long text is measured exactly', () => {
  const text = `a${'😀"\n'.repeat(30_000)}`
  expect(jsonLength(text)).toBe(JSON.stringify(text).length)
})

test('room is taken by exact lengths, also for values that were not measured at first', () => {
  const take = createJsonRoom(100)
  expect([8, 78, 9, 8, 0].map((length) => take('x'.repeat(length)))).toEqual([true, true, false, true, false])
})
