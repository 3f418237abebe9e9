import { Injectable, type OnModuleInit } from '@nestjs/common';
import { hashToken } from '#libs/config';
import { DEFAULT_WORKSPACE_ID, FIRST_OPERATOR, SetupError } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Outbox } from '#libs/postgres';
import { readKeyFile } from '#libs/runtime';
import { importPublicKek, pemBlocks, type PublicKek } from '#libs/secrets';
import { EventStore } from '../store/event-store.js';
import { SnapshotPublisher } from '../store/snapshot-publisher.js';
import { configureInstallation, createWorkspace } from './rules.js';

/** At each start: checks the KEK, takes the operator token from the settings, and makes the first workspace. */
@Injectable()
export class Installer implements OnModuleInit {
  private keks: PublicKek[] = [];

  constructor(
    private readonly store: EventStore,
    private readonly publisher: SnapshotPublisher,
    private readonly outbox: Outbox,
    private readonly context: ServiceContext,
  ) {}

  /**
   * The public KEK that new secrets are sealed under. While the KEK is being replaced the file holds two, and the event
   * store says which.
   */
  get kek(): PublicKek {
    return this.keks.find(({ id }) => id === this.store.state.installation?.kek_id) ?? this.keks[0]!;
  }

  async reload(): Promise<string[]> {
    const importAll = (text: string): Promise<PublicKek[]> => Promise.all(pemBlocks(text).map(importPublicKek));
    this.keks = await readKeyFile(this.context.settings, 'kekPublicFile', importAll);
    return this.keks.map(({ id }) => id);
  }

  async onModuleInit(): Promise<void> {
    const { settings, lifetime } = this.context;
    await this.reload();
    const operator_token_hash = settings.operatorToken ? hashToken(settings.operatorToken.reveal()) : null;
    await lifetime.persist('opening the event store', async () => {
      const decision = await this.store.execute('', FIRST_OPERATOR, () =>
        configureInstallation(this.store.state.installation, { kek_id: this.kek.id, operator_token_hash }),
      );
      if (!decision.ok) throw new SetupError(decision.detail);
      await this.store.execute(DEFAULT_WORKSPACE_ID, FIRST_OPERATOR, createWorkspace);
    });
    this.outbox.wakeup.call();
    await this.publisher.start();
  }
}
