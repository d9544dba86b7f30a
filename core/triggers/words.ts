import cronstrue from 'cronstrue'
import type { Timing } from './cron.ts'

/** Such as "At 8:00 AM, only on Monday (Europe/Oslo)", with the hours as the reader's locale counts them. */
export function inWords({ cron, timezone }: Timing): string {
  const { hour12 } = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' }).resolvedOptions()
  const words = cronstrue.toString(cron, {
    use24HourTimeFormat: !hour12,
    trimHoursLeadingZero: hour12,
    throwExceptionOnParseError: false,
  })
  const known = words.startsWith('An error') ? cron : words
  return timezone ? `${known} (${timezone})` : known
}

/** A time as the clocks of a schedule's zone show it. */
export function timeIn(time: number, timeZone: string | undefined): string {
  const day = { weekday: 'short', day: 'numeric', month: 'short', year: 'numeric' } as const
  return new Date(time).toLocaleString(undefined, { ...day, hour: 'numeric', minute: '2-digit', timeZone })
}
