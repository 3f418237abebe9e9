import { ErrorCode, NatsError } from 'nats';

/** JetStream's `err_code` values that this library acts on. */
export const JETSTREAM = {
  noConsumer: 10014,
  noRoom: 10047,
  noMessage: 10037,
  noStream: 10059,
  wrongLastSequence: 10071,
  storeFailed: 10077,
} as const;

export function isJetStreamError(error: unknown, code: number): boolean {
  return error instanceof NatsError && error.api_error?.err_code === code;
}

/** A full stream and a failed write have the same code. Only the first says "maximum bytes exceeded" or the like. */
export function isStreamAtLimit(error: unknown): boolean {
  return error instanceof NatsError && error.api_error?.description.startsWith('maximum') === true;
}

export function isForbidden(error: unknown): boolean {
  return error instanceof NatsError && error.code === (ErrorCode.PermissionsViolation as string);
}

export function isTimeout(error: unknown): boolean {
  return error instanceof NatsError && error.code === (ErrorCode.Timeout as string);
}

/** Turns one expected JetStream error into undefined. */
export async function unless<Value>(code: number, call: Promise<Value>): Promise<Value | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isJetStreamError(error, code)) return undefined;
    throw error;
  }
}
