import { existsSync } from 'node:fs'
import which from 'which'
import { runTool } from './tools.ts'

/** The Chromium on PATH. With none, Playwright uses its own. */
export function findChromium(): string | undefined {
  return ['chromium', 'google-chrome', 'google-chrome-stable', 'chromium-browser']
    .flatMap((name) => which.sync(name, { nothrow: true }) ?? [])
    .at(0)
}

export function ensureChromium(): boolean {
  if (findChromium()) return true
  console.error('Installing Chromium …')
  const isDebianRoot = process.getuid?.() === 0 && existsSync('/etc/debian_version')
  const apt = 'apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium'
  return (isDebianRoot && runTool(apt, { DEBIAN_FRONTEND: 'noninteractive' })) || runTool('playwright install chromium')
}
