import type { Fact } from './facts.js';
import type { Intake } from './intake.js';

/**
 * Sends facts that their owner has stored, and resolves once evidence has dealt with every one. Only then may the
 * owner forget them: the broker's ack would not survive the loss of its files.
 */
export async function record(
  intake: Intake,
  facts: readonly (Fact | string)[],
  bodies: readonly Buffer[] = [],
): Promise<void> {
  for (const outcome of await Promise.all(facts.map((fact, index) => intake.submit(fact, bodies[index])))) {
    if (outcome.outcome === 'unavailable') throw new Error(`evidence has not confirmed them (${outcome.cause})`);
  }
}
