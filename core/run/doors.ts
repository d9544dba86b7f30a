import type { Door } from './setup.ts'

/** Each door as people read it, after "through". */
export const DOOR_NAMES: Record<Door, string> = {
  window: 'the window',
  cli: 'the command line',
  mcp: 'MCP',
  phone: 'the phone',
  factory: 'the Factory',
  operator: 'the Operator',
  webhook: 'its webhook',
  schedule: 'its schedule',
  chain: 'another workflow',
}
