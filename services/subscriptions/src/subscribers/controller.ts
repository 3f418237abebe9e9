import { randomBytes } from 'node:crypto';
import { Controller, Param } from '@nestjs/common';
import { hashSync } from 'bcryptjs';
import type { Answer, Subscriber, SubscriberConsumer } from '#libs/api';
import { NewSubscriber } from '#libs/api/documents';
import { sortedBy, type SubscriberEntity, type WorkspaceConfiguration } from '#libs/config';
import { Broker, durableState } from '#libs/jetstream';
import { isCopySubject } from '#libs/ledger';
import { formatInstant, newId } from '#libs/model';
import { Document, type Member, Operation, orRefuse, Who } from '#libs/rest';
import { inboxPrefixOf, pause, SUBSCRIBER_STREAMS, subscriberUser } from '#libs/runtime';
import { Commands } from '../store/commands.js';
import { addSubscriber, removeSubscriber } from './rules.js';

/** The least that bcrypt allows. The password is random, so more would only slow each connection. */
const HASH_COST = 4;
const PATIENCE_MS = 5000;

@Controller()
export class SubscribersController {
  constructor(
    private readonly commands: Commands,
    private readonly broker: Broker,
  ) {}

  @Operation('listSubscribers')
  list(@Who() who: Member): Promise<Answer<'listSubscribers'>> {
    return this.listOf(who.workspace);
  }

  @Operation('createSubscriber')
  async create(@Who() who: Member, @Document(NewSubscriber) given: NewSubscriber): Promise<Answer<'createSubscriber'>> {
    const password = randomBytes(24).toString('hex');
    const subscriber = {
      subscriber_id: newId('sbr'),
      name: given.name,
      routine_id: given.routine_id ?? null,
      password_hash: hashSync(password, HASH_COST),
      created_at: formatInstant(Date.now()),
    };
    orRefuse(await this.commands.run(who, (workspace) => addSubscriber(workspace, subscriber)));
    await this.awaitEvidence(subscriber.subscriber_id, ({ waiting }) => waiting !== null);
    return { ...(await this.show(subscriber)), password };
  }

  @Operation('deleteSubscriber')
  async delete(@Who() who: Member, @Param('subscriber_id') id: string): Promise<Answer<'deleteSubscriber'>> {
    const workspace = orRefuse(await this.commands.run(who, (current) => removeSubscriber(current, id)));
    await this.awaitEvidence(id, ({ waiting }) => waiting === null);
    return this.listOf(workspace);
  }

  /** Waits for evidence to change the consumers. Giving up is safe: the change is stored, and is applied later. */
  private async awaitEvidence(id: string, isDone: (consumer: SubscriberConsumer) => boolean): Promise<void> {
    const deadlineMs = performance.now() + PATIENCE_MS;
    while (!(await this.consumersOf(id)).every(isDone) && performance.now() < deadlineMs) await pause(25);
  }

  private consumersOf(consumer: string): Promise<SubscriberConsumer[]> {
    return Promise.all(
      SUBSCRIBER_STREAMS.map(async (stream) => {
        const state = await durableState(this.broker, stream, consumer).catch(() => undefined);
        if (!state) return { stream, consumer, waiting: null, catching_up: false };
        return {
          stream,
          consumer,
          waiting: state.undelivered + state.unacked,
          catching_up: isCopySubject(state.filter),
        };
      }),
    );
  }

  private async show({ password_hash, ...subscriber }: SubscriberEntity): Promise<Subscriber> {
    const id = subscriber.subscriber_id;
    const consumers = await this.consumersOf(id);
    return { ...subscriber, inbox_prefix: inboxPrefixOf(id), consumers, nats_user: subscriberUser(id, password_hash) };
  }

  private async listOf(workspace: WorkspaceConfiguration): Promise<Answer<'listSubscribers'>> {
    const subscribers = sortedBy('subscriber_id', workspace.subscribers.values());
    return { subscribers: await Promise.all(subscribers.map((subscriber) => this.show(subscriber))) };
  }
}
