import { ArrayMaxSize, ArrayMinSize, Equals, IsArray, IsOptional, IsString, Length } from 'class-validator';
import { MAX_EVENT_TYPE_LENGTH, type Schedule } from '#libs/model';
import { IsLabel, MayBeAbsent } from './fields.js';

/** Signed requests to the routine's own URL. */
export class WebhookTrigger {
  @Equals('webhook')
  type!: 'webhook';
}

/** A vendor's events at one subscription. */
export class SubscriptionTrigger {
  @Equals('subscription')
  type!: 'subscription';

  @IsLabel()
  connection_id!: string;

  @IsLabel()
  subscription_id!: string;

  /** Any of these types starts the routine. `*` stands for any characters. Without the list, every type does. */
  @IsOptional()
  @Length(1, MAX_EVENT_TYPE_LENGTH, { each: true })
  @IsString({ each: true })
  @ArrayMaxSize(128)
  @ArrayMinSize(1)
  @IsArray()
  event_types?: string[] | null;
}

/** The ticks of a clock. The routine keeps its event type and filters, and ignores them. */
export class ScheduleTrigger {
  @Equals('schedule')
  type!: 'schedule';

  /** Five fields, or six with seconds first. */
  @Length(1, 256)
  @IsString()
  cron!: string;

  /** An IANA name, such as `Europe/Berlin`. The default is `UTC`. */
  @MayBeAbsent()
  @Length(1, 64)
  @IsString()
  timezone?: string;
}

/** Hookwell's own alerts. */
export class AlertTrigger {
  @Equals('alert')
  type!: 'alert';
}

export const TRIGGERS = {
  webhook: WebhookTrigger,
  subscription: SubscriptionTrigger,
  schedule: ScheduleTrigger,
  alert: AlertTrigger,
};

export type GivenTrigger = WebhookTrigger | SubscriptionTrigger | ScheduleTrigger | AlertTrigger;

export type Trigger = WebhookTrigger | SubscriptionTrigger | Schedule | AlertTrigger;
