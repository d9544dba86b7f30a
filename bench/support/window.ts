import { chromium, type Page } from '@playwright/test'
import type { Sandbox } from '#test/harness.ts'
import { findChromium } from '../../scripts/chromium.ts'

export interface Window extends AsyncDisposable {
  page: Page
  /** By the page's own clock: the ms from the start of its navigation to the frame that holds `selector`. */
  open(address: string, selector: string): Promise<number>
}

/** A browser that is signed in to a running server. */
export async function openWindow(tutti: Sandbox): Promise<Window> {
  const browser = await chromium.launch({ executablePath: findChromium() })
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
  await page.goto(tutti.link())
  await page.getByRole('navigation', { name: 'Main' }).waitFor()
  return {
    page,
    async open(address, selector) {
      await page.goto('about:blank')
      await page.goto(tutti.endpoint().url + address, { waitUntil: 'commit' })
      const shown = (wanted: string): number | null => document.querySelector(wanted) && performance.now()
      return Number(await (await page.waitForFunction(shown, selector)).jsonValue())
    },
    [Symbol.asyncDispose]: () => browser.close(),
  }
}
