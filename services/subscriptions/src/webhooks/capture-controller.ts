import { Controller, Param } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { SecretCapture } from '#libs/api/documents';
import { subscriptionKey } from '#libs/config';
import { Broker } from '#libs/jetstream';
import { askForCapture } from '#libs/messages';
import { refuse } from '#libs/model';
import { Document, found, type Member, Operation, Refused, Who } from '#libs/rest';
import { importPublicKek } from '#libs/secrets';
import { findProfile } from '#libs/vendors';
import type { SubscriptionPath } from './rules.js';

@Controller()
export class CaptureController {
  constructor(private readonly broker: Broker) {}

  @Operation('captureSecret')
  async capture(
    @Who() { workspace }: Member,
    @Param() { connection_id, subscription_id }: SubscriptionPath,
    @Document(SecretCapture) { public_key }: SecretCapture,
  ): Promise<Answer<'captureSecret'>> {
    const subscription = workspace.subscriptions.get(subscriptionKey(connection_id, subscription_id));
    if (findProfile(found(subscription, 'webhook subscription').signature_profile)?.setup.secretFrom !== 'webhook') {
      throw new Refused(refuse('invalid', "this subscription's vendor does not post its secret"));
    }
    await importPublicKek(public_key).catch(() => {
      throw new Refused(refuse('invalid', "public_key must be a public key in PEM, on the KEK's curve"));
    });
    const source = { connection_id, subscription_id, routine_id: null };
    return { sealed_secret: await askForCapture(this.broker, { workspace_id: workspace.id, source, public_key }) };
  }
}
