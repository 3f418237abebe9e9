import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { evidenceOfRun, packEvidence, recordsOf } from '#libs/messages';
import { evidenceIdAt, newStem, receiptIdOf, runIdOf } from '#libs/model';
import { deliveryFact } from '#test/facts';
import { unhashedText } from './text.js';

const marks = fc.constantFrom('"data":{"evidence":', ',"receipts":[', '\\', '}]}', '\n', '\ud800');
const text = fc.array(fc.oneof(marks, fc.string({ unit: 'binary' }), fc.string())).map((parts) => parts.join(''));
const match = fc.record(
  {
    routine_id: fc.constant('rtn_a'),
    result: fc.constantFrom('started', 'ignored'),
    reason: fc.constantFrom(null, 'filter'),
    run_status: fc.constantFrom(null, 'queued'),
    failed_filter: text,
  },
  { requiredKeys: ['routine_id', 'result', 'reason', 'run_status'] },
);
const records = fc
  .record({ delivery_id: fc.option(text), event_type: fc.option(text), key_version: text, matches: fc.array(match) })
  .map((more) => recordsOf(deliveryFact('ws_a', more as any), evidenceIdAt(newStem(0), 0)));

function eventOf(type: string, data: object): any {
  return {
    specversion: '1.0',
    id: 'a',
    source: '/workspaces/ws_a',
    type,
    subject: 'b',
    time: 'c',
    sequence: '1',
    data,
  };
}

it('writes each kind of entry as JSON.stringify would', () => {
  fc.assert(
    fc.property(records, fc.option(text, { nil: undefined }), ({ evidence, receipts }, replay_of) => {
      const events = [
        eventOf('hookwell.evidence', { evidence, receipts }),
        eventOf('hookwell.receipt', { evidence, receipt: { ...receipts[0], replay_of } }),
        eventOf('hookwell.config', { action: replay_of }),
      ];
      for (const event of events) expect(`${unhashedText(event)}}`).toBe(JSON.stringify({ ...event, dataversion: 1 }));
    }),
    { seed: 13 },
  );
});

it("gets a run's evidence back from its packed form, and from the object that format 1 stored", () => {
  fc.assert(
    fc.property(records, ({ evidence }) => {
      const run_id = runIdOf(receiptIdOf(evidence.evidence_id, 3));
      for (const text of [packEvidence(evidence), JSON.stringify(evidence)]) {
        expect(text).not.toContain('\n');
        expect(JSON.stringify(evidenceOfRun({ run_id, evidence: JSON.parse(text) }))).toBe(JSON.stringify(evidence));
      }
    }),
    { seed: 13 },
  );
});
