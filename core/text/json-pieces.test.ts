import { expect, test } from 'vitest'
import { jsonPieces } from './json-pieces.ts'

const long = Array.from({ length: 1201 }, (_, n) => (n % 2 ? { n, text: 'a\nb', none: undefined } : [n]))

test.each([0, 2])('the pieces join to what JSON.stringify gives with an indent of %i', (indent) => {
  for (const value of [
    long,
    { result: `a${'😀'.repeat(40_000)}"\n\ud83d` },
    { a: undefined, steps: [{ items: long, id: 7300000000000000123n }, null, {}] },
  ]) {
    const pieces = [...jsonPieces(value, indent)]
    expect(pieces.join('')).toBe(JSON.stringify(value, null, indent))
    expect(pieces.length).toBeGreaterThan(3)
  }
})
