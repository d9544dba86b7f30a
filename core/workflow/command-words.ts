/** The words of a shell command, without their quotes. Good enough to tell which files it may name. */
export function wordsOf(command: string): string[] {
  const matches = command.matchAll(/"([^"]*)"|'([^']*)'|([^\s"';&|<>()=`]+)/g)
  return Array.from(matches, (match) => match[1] ?? match[2] ?? match[3] ?? '')
}
