import { chooseSubscribed } from './subscriptions.js';

const named = (name: string, index: number): any => ({
  at: { connection_id: `conn_${index}`, subscription_id: 'wsub_github' },
  connection: { connector: 'github', name },
});

describe('choosing a subscription', () => {
  const all = ['GitHub', 'github', 'Other'].map(named);

  it.each([
    ['GitHub', 'GitHub'],
    ['github', 'github'],
    ['OTHER', 'Other'],
  ])('takes %s for %s', (typed, name) => expect(chooseSubscribed(all, typed).connection.name).toBe(name));

  it('refuses a name that fits several alike', () =>
    expect(() => chooseSubscribed(all, 'GITHUB')).toThrow('Several subscriptions fit'));
});
