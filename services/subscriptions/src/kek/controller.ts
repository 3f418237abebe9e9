import { Controller } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { KekReplacement } from '#libs/api/documents';
import type { Installation } from '#libs/config';
import { Broker, JetStreamClient } from '#libs/jetstream';
import { gatherKekHoldings, KEK_REWRAP_BODY_KEYS, KEK_REWRAP_SECRETS, type Rewrapping } from '#libs/messages';
import { accept, refuse } from '#libs/model';
import { Database } from '#libs/postgres';
import { type Caller, Document, Operation, orRefuse, Refused, Who } from '#libs/rest';
import { kekIdOf } from '#libs/secrets';
import { Commands } from '../store/commands.js';
import { EventStore } from '../store/event-store.js';
import { SecretRow } from '../store/secret.entity.js';
import { Installer } from '../workspaces/installer.js';
import { replaceKek } from './rules.js';

const PAGE_SIZE = 40;

/**
 * Replaces the key-encryption key (KEK). Every step is idempotent, so repeating the request finishes an interrupted
 * one.
 */
@Controller()
export class KekController {
  constructor(
    private readonly commands: Commands,
    private readonly store: EventStore,
    private readonly installer: Installer,
    private readonly database: Database,
    private readonly evidence: JetStreamClient,
    private readonly broker: Broker,
  ) {}

  @Operation('replaceKek')
  async replace(
    @Who() { actor }: Caller,
    @Document(KekReplacement) { kek_id }: KekReplacement,
  ): Promise<Answer<'replaceKek'>> {
    await this.assertHeldEverywhere(kek_id);
    const who = { actor, workspace: { id: '' } };
    const stored = (): Installation => this.store.state.installation!;
    orRefuse(await this.commands.run(who, () => replaceKek(stored(), kek_id)));
    const secrets = await this.rewrapSecrets(kek_id);
    let body_keys = 0;
    for (let moved = 1; moved > 0; body_keys += moved)
      moved = await this.evidence.ask<number>(KEK_REWRAP_BODY_KEYS, { kek_id });
    orRefuse(
      await this.commands.run(who, () => accept({ events: [{ type: 'SecretsRewrapped', installation: stored() }] })),
    );
    return { kek_id, ...secrets, body_keys };
  }

  private async assertHeldEverywhere(kekId: string): Promise<void> {
    await this.store.catchUp();
    const present = this.store.state.installation!.kek_id;
    const own = { service: 'subscriptions', kek_ids: await this.installer.reload().catch((): string[] => []) };
    const holdings = [own, ...(await gatherKekHoldings(this.broker))];
    const lacking = holdings.filter(({ kek_ids }) => kek_ids[0] !== kekId || !kek_ids.includes(present));
    if (lacking.length > 0) {
      const services = [...new Set(lacking.map(({ service }) => service))].sort().join(', ');
      const detail = `each key file must hold the new KEK first and the present one after it; check those of ${services}`;
      throw new Refused(refuse('conflict', detail));
    }
    if (!holdings.some(({ service }) => service === 'evidence'))
      throw new Refused(refuse('unavailable', 'the evidence service must be running'));
  }

  /** Has evidence wrap each secret's data key under the new KEK. No key is unwrapped in this service. */
  private async rewrapSecrets(kek_id: string): Promise<{ secrets: number; unreadable: number }> {
    const counts = { secrets: 0, unreadable: 0 };
    const secrets = this.database.orm.getRepository(SecretRow);
    for (let last: Omit<SecretRow, 'envelope'> | undefined = { owner: '', secret_ref: '' }; last;) {
      const page: SecretRow[] = await secrets
        .createQueryBuilder()
        .where('(owner, secret_ref) > (:owner, :secret_ref)', last)
        .orderBy({ owner: 'ASC', secret_ref: 'ASC' })
        .limit(PAGE_SIZE)
        .getMany();
      last = page.at(-1);
      const rows = page.filter(({ envelope }) => kekIdOf(envelope.dek_wrapped_b64) !== kek_id);
      if (rows.length === 0) continue;
      const question: Rewrapping = { kek_id, wrapped: rows.map(({ envelope }) => envelope.dek_wrapped_b64) };
      const wrapped = await this.evidence.ask<(string | null)[]>(KEK_REWRAP_SECRETS, question);
      for (const [index, { owner, secret_ref, envelope }] of rows.entries()) {
        const dek_wrapped_b64 = wrapped[index];
        if (dek_wrapped_b64)
          await secrets.update({ owner, secret_ref }, { envelope: { ...envelope, dek_wrapped_b64 } });
        counts[dek_wrapped_b64 ? 'secrets' : 'unreadable']++;
      }
    }
    return counts;
  }
}
