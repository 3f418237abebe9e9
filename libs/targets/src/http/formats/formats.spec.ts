import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import type { Run } from '../../attempt.js';
import { digestOf } from './digest.js';
import { pagerDutyEvent } from './pagerduty.js';
import { slackMessage } from './slack.js';

function runOf(event_type: string | null, body: unknown, more: object = {}): Run {
  const evidence = {
    event_type,
    routine_id: null,
    signature_profile: null,
    received_at: '2027-01-01T00:00:00.000Z',
    trust: 'signed',
    ...more,
  };
  const message = { body: Buffer.isBuffer(body) ? body : Buffer.from(JSON.stringify(body)), headers: {} };
  return { runId: 'run_1', attempt: 1, evidence, message } as Run;
}

const slack = (run: Run): any => slackMessage(digestOf(run, 'Deploys'), run.runId);
const pagerDuty = (run: Run): any => pagerDutyEvent(digestOf(run, 'Deploys'), run, 'key');

const hostile = fc
  .array(
    fc.constantFrom('<!channel>', '<@U1>', '&', '&amp;', '😀'.repeat(99), '\ud800', '\0', '\n', '<'.repeat(400), ' '),
    { maxLength: 12 },
  )
  .map((parts) => parts.join(''));
const anyRun = fc
  .tuple(
    fc.option(hostile),
    fc.oneof(
      fc.jsonValue(),
      fc.dictionary(hostile, hostile, { maxKeys: 60, size: 'max' }),
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    ),
  )
  .map(([type, body]) => runOf(type, body));
const HALF_A_CHARACTER = /\p{Cs}/u;

describe('a Slack message', () => {
  it("lists the event's values, the shallowest first and with every digit", () => {
    const body = Buffer.from('{"repo":{"name":"a"},"id":9007199254740993,"none":null,"text":"hi\\n<!channel>"}');
    const { text, blocks } = slack(runOf('deploy.failed', body));
    expect(text).toBe('Deploys: deploy.failed');
    expect(blocks[1].text.text).toBe('id: 9007199254740993\ntext: hi &lt;!channel&gt;\nrepo.name: a');
  });

  it("holds only plain text without markup, within Slack's 1 to 3,000 characters, for any event", () => {
    fc.assert(
      fc.property(anyRun, (run) => {
        const message = slack(run);
        const objects = message.blocks.flatMap((block: any) => block.elements ?? block.text);
        expect([message.mrkdwn, new Set(objects.map(({ type }: any) => type))]).toEqual([
          false,
          new Set(['plain_text']),
        ]);
        for (const { text } of [message, ...objects]) {
          expect(text).toMatch(/^[^]{1,3000}$/);
          expect(text).not.toMatch(/[<>]|&(?!amp;|lt;|gt;)/);
          expect(text).not.toMatch(HALF_A_CHARACTER);
        }
      }),
      { seed: 7 },
    );
  });
});

describe('a PagerDuty event', () => {
  const alert = (type: string, data: object, trust = 'internal') =>
    pagerDuty(
      runOf(
        `hookwell.alert.${type}`,
        { data: { workspace_id: 'ws_a', kind: 'target_failing', subject: 'rtn_1', summary: 'Down', ...data } },
        { routine_id: 'rtn_2', trust },
      ),
    );

  it('has what the Events API v2 requires, within its limits, for any event', () => {
    fc.assert(
      fc.property(anyRun, (run) => {
        const event = pagerDuty(run);
        expect(event).toMatchObject({ routing_key: 'key', event_action: 'trigger', dedup_key: 'run_1' });
        expect(event.payload).toMatchObject({ source: 'Hookwell', severity: 'error', custom_details: {} });
        expect(event.payload.summary).toMatch(/^.{1,1024}$/);
        expect(event.payload.summary).not.toMatch(HALF_A_CHARACTER);
        expect(Buffer.byteLength(JSON.stringify(event))).toBeLessThan(512_000);
      }),
      { seed: 7 },
    );
  });

  it('resolves the incident of the same kind, subject and workspace, and no other', () => {
    const { dedup_key, payload } = alert('target_failing', { attempts: 1 });
    expect(payload.summary).toBe('Down');
    expect(alert('resolved', { attempts: 9 })).toEqual({ routing_key: 'key', event_action: 'resolve', dedup_key });
    for (const other of [{ kind: 'runs_unclaimed' }, { subject: 'rtn_3' }, { workspace_id: 'ws_b' }]) {
      expect(alert('resolved', other).dedup_key).not.toBe(dedup_key);
    }
  });

  it('is not resolved by a sender who names an event like an alert', () => {
    expect(alert('resolved', {}, 'fresh')).toMatchObject({ event_action: 'trigger', dedup_key: 'run_1' });
  });
});
