import { contenderOf, startSubscriber } from '../contenders/hookwell/contender.js';
import { install } from '../contenders/hookwell/installation.js';
import { subscribe, type Subscribing } from '../contenders/hookwell/sources.js';
import { printGoal } from '../harness/report.js';
import { compare } from '../harness/rounds.js';
import type { Contender, Scenario } from '../harness/scenario.js';
import { github } from '../senders/github.js';
import { CUSTOM, githubForm, sendgrid } from '../senders/vendors.js';

const BYTES = 1024;

/** About the 768 KB at which SendGrid cuts a batch. */
const BATCH_ITEMS = 750;

export const scenario: Scenario = {
  summary: '1 KB events as a form, as items of large batches, under ECDSA and from a custom sender, against plain JSON',
  async run(scope, { rounds, events = 9000 }) {
    const hookwell = await install(scope);
    const subscriber = await startSubscriber(scope, hookwell);
    const contender = async (name: string, subscribing: Subscribing): Promise<Contender> => ({
      ...contenderOf(hookwell, [await subscribe(hookwell.api(), subscribing)], subscriber),
      name,
    });
    const profile = 'sendgrid_ecdsa';
    const contenders = [
      await contender('JSON', { sender: github(BYTES) }),
      await contender('form', { sender: githubForm(BYTES) }),
      await contender(`batches of ${BATCH_ITEMS}`, { sender: sendgrid(BYTES, BATCH_ITEMS), profile }),
      await contender('custom sender', { sender: github(BYTES), profile: CUSTOM }),
      await contender('ECDSA, one a request', { sender: sendgrid(BYTES, 1), profile }),
    ] as const;
    const [json, form, batch, custom] = await compare(contenders, { rounds, events });
    printGoal('time for a form against a JSON event', json.perSecond / form.perSecond, { atMost: 1.25 });
    printGoal('time for a custom sender against a built-in one', json.perSecond / custom.perSecond, { atMost: 1.1 });
    printGoal("time for a batch's item against a JSON event", json.perSecond / batch.perSecond, { atMost: 1.25 });
  },
};
