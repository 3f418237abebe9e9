import { createRequire } from 'node:module';
import { describe, expect, it } from '@jest/globals';
import { eventsIn, inspectDelivery, profileNamed } from '#test/deliveries';
import { githubEventType } from './github.js';
import { Fault } from './inspection.js';
import { sign } from './sign.js';

const definitions: { name: string; examples: any[] }[] = createRequire(import.meta.url)('@octokit/webhooks-examples');
const github = profileNamed('github_sha256');
const FAMILIES = github.spec.event_types;
const HEADERS = [...definitions.map(({ name }) => name), 'sub_issues', 'made_up', 'Issues'];
const repository = { id: 1 };

function deliver(payload: object, eventType?: string, deliveryId?: string) {
  const unsigned = { url: 'https://a.example/', body: Buffer.from(JSON.stringify(payload)), nowMs: 0 };
  return inspectDelivery(github, 's', sign(github, 's', { ...unsigned, eventType, deliveryId }), 0);
}

const admittedUnder = (payload: any, headers: readonly string[]) =>
  headers.filter((header) => !(githubEventType(payload, header) instanceof Fault));

describe.each(definitions)('GitHub’s examples of $name', ({ name, examples }) => {
  it('are admitted under their own header, and under no header that conflicts', () => {
    const listed = FAMILIES.includes(name);
    for (const example of examples) {
      expect(eventsIn(deliver(example, name))).toMatchObject([{ eventType: name, typeSigned: listed }]);
      expect(admittedUnder(example, listed ? HEADERS : FAMILIES)).toEqual(listed ? [name] : []);
    }
  });

  it('are still admitted when GitHub adds keys or leaves out optional ones', () => {
    for (const { sender: _s, organization: _o, installation: _i, changes: _c, ...example } of examples) {
      expect(admittedUnder({ ...example, flag: true, novelty: { id: 1 } }, [name])).toEqual([name]);
    }
  });
});

describe('a GitHub delivery', () => {
  it.each([
    ['sub_issues', { action: 'sub_issue_added', sub_issue: {}, parent_issue: {}, repository }],
    ['issue_dependencies', { action: 'blocked_by_added', blocked_issue: {}, blocking_issue: {}, repository }],
    ['repository_ruleset', { action: 'created', repository_ruleset: {}, repository }],
    ['branch_protection_configuration', { action: 'enabled', repository }],
    ['repository_dispatch', { action: 'created', branch: 'main', client_payload: null, repository }],
    ['issues', { action: 'typed', issue: {}, type: {}, repository }],
    ['repository', { action: 'archived', repository }],
  ])('of the newer kind %s is admitted as that, and as no listed family besides', (name, payload) => {
    expect(admittedUnder(payload, [...new Set([name, ...FAMILIES])])).toEqual([name]);
  });

  it.each([
    ['pull_request_stack', { action: 'created', pull_request: {}, stack: {}, repository }],
    ['gadget', { action: 'created', gadget: {}, repository }],
    ['repository', { action: 'frozen', repository }],
  ])('of a kind yet to come, %s, is admitted with its type unsigned', (name, payload) => {
    expect(eventsIn(deliver(payload, name))).toMatchObject([{ eventType: name, typeSigned: false }]);
  });

  it('gets 401 when its header conflicts, though its signature is right', () => {
    const refusal = { status: 401, cause: 'family_conflict', verified: true };
    expect(deliver({ action: 'opened', issue: {}, novelty: {} }, 'push')).toMatchObject(refusal);
  });

  it('takes its family from the body when the header is missing', () => {
    expect(eventsIn(deliver({ action: 'opened', issue: {} }))).toMatchObject([{ eventType: 'issues' }]);
  });

  it.each([
    ...[...FAMILIES, 'push', 'fork', 'status', 'page_build', 'deployment_status', 'commit_comment'].map(
      (name) => [name, true] as const,
    ),
    ...'workflow_dispatch repository_dispatch membership member team_add watch create delete ping public org_block'
      .split(' ')
      .map((name) => [name, false] as const),
  ])('of %s is known by its bytes as well as its id: %s', (name, byBytes) => {
    for (const example of definitions.find((each) => each.name === name)!.examples) {
      expect(eventsIn(deliver(example, name))[0]!.identities).toHaveLength(byBytes ? 2 : 1);
    }
  });

  it.each([
    ['check_run', { action: 'rerequested', check_run: { id: 1 } }],
    ['star', { action: 'deleted', starred_at: null }],
    ['repository_dispatch', { action: 'created', branch: 'main', client_payload: { comment: {} } }],
  ])('of %s that can happen twice is known by its id alone', (name, payload) => {
    expect(eventsIn(deliver(payload, name))[0]!.identities).toHaveLength(1);
  });

  it('needs an id that is shaped like a UUID', () => {
    expect(deliver({}, 'ping', '12345')).toMatchObject({ status: 401, cause: 'header_invalid', claimedId: '12345' });
  });
});
