import type { ModelRequest, Reply, Tokens } from '#core/run/message.ts'
import type { CodingProgram } from './coding/program.ts'

export interface CallOptions {
  signal: AbortSignal
  /** The bytes of an image in the request. */
  blob(hash: string): Buffer | undefined
  onText(text: string): void
  /** The call is about to be tried again, and the text streamed so far is void. */
  onRetry(error: string, waitMs: number): void
  /** A try ended after its reply had begun, and the provider will charge for about this much. */
  onBroken?(tokens: Tokens): void
  /** Comes before the try that follows a broken one, and gives its output limit. */
  renew?(): Promise<number | undefined>
}

/** All that the agent loop knows of a model. */
export interface Model {
  /** `provider/model` */
  id: string
  /** In tokens, where known. */
  contextWindow?: number
  /** The most that one reply can hold, where known. */
  maxOutputTokens?: number
  /** In dollars, or null if the model has no known price. */
  cost(tokens: Tokens): number | null
  /** Set for a coding agent, which takes its own turns and is never called. */
  program?: CodingProgram
  /** One whole reply, after any retries. Throws a `ModelError`, or the signal's reason. */
  call(request: ModelRequest, options: CallOptions): Promise<Reply>
}

export interface Models {
  /** The id that a workflow with no `model` runs on. */
  defaultId(): string | undefined
  /** Throws a `Refusal` that says what to set up if there is no such provider. Cheap to call for every step. */
  get(id: string): Promise<Model>
}

/** A call that retrying will not mend. `overflow`: the request is larger than the model's window. */
export class ModelError extends Error {
  override name = 'ModelError'
  readonly kind: 'overflow' | 'other'

  constructor(message: string, kind: 'overflow' | 'other' = 'other') {
    super(message)
    this.kind = kind
  }
}
