import { describe, expect, it } from '@jest/globals';
import { addressProblem, parseNetworks, targetUrlProblem } from './addresses.js';

const NOT_PUBLIC = `0.0.0.0 127.0.0.1 10.0.0.1 172.31.0.1 192.168.0.1 169.254.0.1 100.64.0.1 198.18.0.1
  224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1
  ::ffff:10.0.0.1 ::a00:1 64:ff9b::a00:1 2002:a00:1:: 2001::1`;

describe("a target's address", () => {
  it.each(NOT_PUBLIC.split(/\s+/))('is refused at %s, by an error that names the setting', (address) => {
    expect(addressProblem(address)).toContain('HOOKWELL_ALLOW_TARGETS');
  });

  it.each(['1.2.3.4', '172.32.0.1', '::ffff:1.2.3.4', '2a00::1'])('may be the public %s', (address) => {
    expect(addressProblem(address)).toBeUndefined();
  });

  it('may be in an allowed range, and no further', () => {
    const allowed = parseNetworks(' 10.1.0.0/16, 127.0.0.1,::1,');
    const passes = (address: string) => addressProblem(address, allowed) === undefined;
    expect(['10.1.255.1', '::ffff:127.0.0.1', '::1'].filter((address) => !passes(address))).toEqual([]);
    expect(['10.2.0.1', '127.0.0.2', '::2'].filter(passes)).toEqual([]);
  });

  it.each(['10/8', '010.0.0.0/8', '10.0.0.0/33', 'localhost', '10.0.0.0/'])('cannot be allowed as %s', (text) => {
    expect(parseNetworks(text)).toBeUndefined();
  });

  it.each(['127.1', '2130706433', '0x7f.0.0.1', '127.0.0.1.', '[::1]', '[::ffff:127.0.0.1]'])(
    'is recognised in a URL as %s',
    (host) => expect(targetUrlProblem(`http://${host}:8080/`)).toContain('not a public address'),
  );

  it('is in an HTTP URL without credentials', () => {
    expect(targetUrlProblem('file:///tmp/a')).toContain('http://');
    expect(targetUrlProblem('https://user:word@example.com/')).toContain('credentials');
    expect(targetUrlProblem('https://example.com/in?a=1')).toBeUndefined();
  });
});
