/** Yields a text in parts of at most `length` characters. A part never ends in the middle of a surrogate pair. */
export function* slicesOf(text: string, length: number): Generator<string> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + length
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end--
    yield text.slice(start, end)
  }
}
