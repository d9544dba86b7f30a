import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { chromium, expect as expectPage } from '@playwright/test'
import { describe, expect, test } from 'vitest'
import { assetNameOf } from '#server/features/updates/manifest.ts'
import { findChromium } from '../../scripts/chromium.ts'
import { isAlive, ROOT, sandbox, until } from '../support/harness.ts'
import { NEW, newKeys, OLD, releaseSite, standInSystemctl, updatable, withVersion } from '../support/releases.ts'

const ASSET = assetNameOf()
const info = (box) => box.api.server.info.query().catch(() => undefined)
const serves = (box, version) => until(async () => (await info(box))?.version === version, `a server of ${version}`)
const leftOver = (program) => readdirSync(join(dirname(program), '.tutti-update'))

/** Starts a run that is at work until `finish` is called. */
async function runAtWork(box) {
  const { promise, resolve } = Promise.withResolvers()
  const model = await box.provider(() => promise)
  const file = box.write('slow.tutti.json', { steps: [{ id: 'slow' }] })
  await box.ok('trust', file, '--yes')
  const { done } = box.start(['run', file, '--wait'])
  await until(() => model.requests.length > 0)
  return { done, finish: () => resolve('Done.') }
}

async function waitingUpdate(box) {
  const update = box.start(['update'])
  await until(() => update.output.stderr.includes('Waiting for the runs'))
  return update
}

async function openQuestion(box) {
  const runId = await box.run(box.write('ask.tutti.json', { steps: [{ id: 'ask', type: 'human' }] }))
  return { runId, prompt: await box.waitForPrompt(runId) }
}

describe.skipIf(process.platform !== 'linux')('an update', () => {
  test('waits for a run at work, keeps an open question, and stays in the foreground', async () => {
    const { box, release, build, program, version } = await updatable()
    const serve = box.start(['serve'])
    await serves(box, OLD)
    const { url } = box.endpoint()
    const { prompt } = await openQuestion(box)
    const run = await runAtWork(box)
    release.publish(build(NEW))
    const updates = await Promise.all([waitingUpdate(box), waitingUpdate(box)])
    expect(await version()).toBe(OLD)

    run.finish()
    expect((await run.done).code).toBe(0)
    for (const { done } of updates) expect(await done).toMatchObject({ code: 0, stdout: expect.stringContaining(NEW) })
    expect(await info(box)).toMatchObject({ version: NEW, url, background: false })
    expect((await box.waitForPrompt()).id).toBe(prompt.id)
    expect(release.visits.filter((visit) => visit.url === `/files/${ASSET}`)).toHaveLength(1)
    expect(leftOver(program)).toEqual(['server.lock'])

    serve.child.kill('SIGINT')
    expect((await serve.done).code).toBe(0)
    expect(box.isServing()).toBe(false)
  })

  test("keeps a service's process alive through two versions, and a crash still reaches the system", async () => {
    const { box, release, build } = await updatable()
    const service = box.start(['serve', '--service'])
    await serves(box, OLD)
    for (const version of [NEW, '10.0.0']) {
      release.publish(build(version), { version })
      await box.ok('update')
      expect([(await info(box)).version, service.child.exitCode]).toEqual([version, null])
    }
    await box.kill()
    expect(await service.done).toMatchObject({ code: 1, stdout: '' })
  })

  test('of a server that "tutti open" started leaves one that stays, and no old process', async () => {
    const { box, release, build } = await updatable()
    await box.ok('open', '--print')
    const { pid } = box.endpoint()
    release.publish(build(NEW))
    await box.ok('update')
    expect(await info(box)).toMatchObject({ version: NEW, background: false })
    await until(() => !isAlive(pid))
    expect(await box.ok('update')).toContain('is the newest')
  })

  test('is cancelled by Ctrl+C, and a crash while it waits changes nothing', async () => {
    const { box, release, build, program, version } = await updatable()
    await box.serve()
    await runAtWork(box)
    release.publish(build(NEW))
    const first = await waitingUpdate(box)
    first.child.kill('SIGINT')
    expect(await first.done).toMatchObject({ code: 2, stderr: expect.stringContaining('cancelled') })
    expect(leftOver(program)).toEqual(['server.lock'])

    const second = await waitingUpdate(box)
    await box.kill()
    expect([(await second.done).code, await version()]).toEqual([5, OLD])
    await box.ok('update')
    expect([await version(), leftOver(program)]).toEqual([NEW, ['server.lock']])
  })

  test('that cannot be trusted or run is refused, and the server goes on', async () => {
    const { box, release, build, program } = await updatable()
    const { pid } = await box.serve()
    const [next, before] = [build(NEW), readFileSync(program, 'utf8')]
    const serving = (file) => () => release.files.set(ASSET, file)
    const cutOff = (response) =>
      response.writeHead(200, { 'content-length': 999 }).write('#!', () => response.destroy())
    const faults = {
      'not signed with the key': () => release.publish(next, { privateKey: newKeys().privateKey }),
      'not the file that was signed': serving(next.replace('\n\n', '\n#')),
      'status 404': serving(undefined),
      'could not be downloaded': serving(cutOff),
      'exceeded max size': serving(Buffer.alloc(2 ** 21)),
      'redirects too often': serving((response) => response.writeHead(302, { location: ASSET }).end()),
      'was released without': () => release.publish(next, { name: 'tutti-macos-x64' }),
      'does not run on this computer: no GLIBC': () => release.publish('#!/bin/sh\necho no GLIBC >&2; exit 1'),
      [`its program is ${OLD}`]: () => release.publish(before),
    }
    for (const [message, cause] of Object.entries(faults)) {
      release.publish(next)
      cause()
      expect(await box.tutti('update')).toMatchObject({ code: 2, stderr: expect.stringContaining(message) })
    }
    release.publish(next, { version: '0.0.1' })
    expect(await box.ok('update')).toContain('is the newest')
    expect([box.endpoint().pid, readFileSync(program, 'utf8'), leftOver(program)]).toEqual([
      pid,
      before,
      ['server.lock'],
    ])
  })

  test.each(['serve', 'open', 'none'])('whose server fails after migrating is taken back (server: %s)', async (how) => {
    const { box, release, build, version } = await updatable()
    await (how === 'serve' ? box.serve() : box.ok('open', '--print'))
    const { runId, prompt } = await openQuestion(box)
    if (how === 'none') await box.ok('quit')
    release.publish(build(NEW, { migration: 'DELETE FROM Prompt;', first: 'export TUTTI_PORT=broken' }))
    expect(await box.tutti('update')).toMatchObject({ code: 2, stderr: expect.stringContaining('was put back') })
    expect(await version()).toBe(OLD)
    expect(readdirSync(box.home)).toContain('tutti.db.failed-update')

    if (how === 'none') await box.ok('open', '--print')
    await serves(box, OLD)
    expect((await box.api.updates.status.query()).failure).toContain(`Version ${NEW} did not start`)
    await box.ok('answer', prompt.id, 'continue')
    await box.waitForStatus(runId, 'completed')
  })

  test('is looked for only once that is switched on, and then once a day', async () => {
    const { box, release, build } = await updatable()
    release.publish(build(NEW))
    await box.serve()
    await box.ok('doctor')
    expect(await box.api.updates.status.query()).toMatchObject({ daily: false, canCheck: true })
    expect(release.visits).toEqual([])
    await box.api.updates.setDaily.mutate({ daily: true })
    await until(async () => (await box.api.updates.status.query()).found === NEW)
    await box.restart()
    await box.ok('doctor')
    expect([(await box.api.updates.status.query()).found, release.visits.length]).toEqual([NEW, 2])
  })

  test('is made from Settings, where starting at login is switched on too', async () => {
    const { box, release, build } = await updatable()
    standInSystemctl(box)
    await box.serve()
    await using browser = await chromium.launch({ executablePath: findChromium() })
    const page = await browser.newPage()
    const shot = (name) =>
      process.env.SCREENSHOTS && page.screenshot({ path: join(ROOT, `.cache/screenshots/${name}.png`) })
    await page.goto(box.link())
    await page.getByRole('navigation', { name: 'Main' }).waitFor()
    await page.keyboard.press('Control+,')
    const atLogin = page.getByRole('checkbox', { name: 'Start Tutti when I log in' })
    await atLogin.click()
    await expectPage(atLogin).toBeChecked()
    expect(box.read('calls')).toMatch(/^--user enable tutti-\w+\.service\n$/)

    const updates = page.getByRole('region', { name: 'Updates' })
    await updates.getByRole('button', { name: 'Check now' }).click()
    await expectPage(updates.getByRole('alert')).toContainText('status 404')
    release.publish(build(NEW))
    const run = await runAtWork(box)
    await updates.getByRole('button', { name: 'Check now' }).click()
    await expectPage(updates).toContainText(`Tutti ${NEW} is out`)
    await shot('update-found')
    await updates.getByRole('button', { name: 'Update and restart' }).dblclick()
    await expectPage(updates).toContainText('Waiting for the runs')
    await shot('update-waiting')
    run.finish()
    await expectPage(updates).toContainText(`This is ${NEW}`, { timeout: 30_000 })
    await page.getByText(`Tutti was updated to ${NEW}.`).waitFor()
    await shot('update-done')
  })

  test('replaces the real executable', { timeout: 900_000 }, async () => {
    const release = await releaseSite()
    await using place = sandbox()
    const program = place.path('tutti')
    const { TUTTI_RELEASE_URL, TUTTI_RELEASE_PUBLIC_KEY } = release.variables
    const env = { ...process.env, TUTTI_RELEASE_URL, TUTTI_RELEASE_PUBLIC_KEY }
    await promisify(execFile)(process.execPath, ['scripts/binary.ts', '--out', program], { cwd: ROOT, env })
    release.publish(withVersion(readFileSync(program), NEW))

    await using box = sandbox({}, [program])
    await box.serve()
    const run = await runAtWork(box)
    const update = await waitingUpdate(box)
    run.finish()
    expect([(await run.done).code, (await update.done).code]).toEqual([0, 0])
    expect([await box.ok('--version'), (await info(box)).version]).toEqual([`${NEW}\n`, NEW])
    await box.ok('demo')
  })
})
