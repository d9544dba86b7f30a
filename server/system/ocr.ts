// Reads the text in an image with Tesseract, on a machine that has it.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'

const MAX_SECONDS = 120

async function tesseract(): Promise<string | null> {
  return (await import('which')).default('tesseract', { nothrow: true })
}

export async function hasOcr(): Promise<boolean> {
  return (await tesseract()) !== null
}

/** The text starts with a line that says where it is from. */
export async function recognise(image: Uint8Array, signal?: AbortSignal): Promise<string> {
  const { PATH, TESSDATA_PREFIX, SystemRoot } = process.env
  // Its threads slow each other down on a busy machine. Mode 1 also turns a page that was scanned on its side.
  const env = { PATH, TESSDATA_PREFIX, SystemRoot, OMP_THREAD_LIMIT: '1' } as unknown as NodeJS.ProcessEnv
  const options = { env, signal, timeout: MAX_SECONDS * 1000, windowsHide: true }
  // With its usual margin of 7, it leaves a page of a few lines upside down.
  const settings = ['preserve_interword_spaces=1', 'min_orientation_margin=2']
  const words = ['stdin', 'stdout', '--psm', '1', ...settings.flatMap((setting) => ['-c', setting])]
  const running = promisify(execFile)((await tesseract()) ?? 'tesseract', words, options)
  running.child.stdin?.on('error', () => {}).end(image)
  return `[Read from a picture by OCR, which may misread letters and digits.]\n${(await running).stdout.trim()}\n`
}
