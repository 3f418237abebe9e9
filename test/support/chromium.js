// JavaScript, because the global set-up loads it too.
import { join } from 'node:path';
import { findProgram } from '#cli/servers';

const minVersion = '123';

/** Chromium or Chrome on the PATH. Failing that, Debian's build is unpacked into the cache, which needs no root. */
export async function findChromium(onProgress) {
  for (const name of ['chromium', 'chromium-browser', 'google-chrome', 'Google Chrome']) {
    const extraDirs = () => ['/Applications/Google Chrome.app/Contents/MacOS'];
    const installed = await findProgram({ name, minVersion, packages: {}, extraDirs }).catch(() => undefined);
    if (installed) return installed;
  }
  const spec = {
    name: 'chromium',
    minVersion,
    packages: { apt: 'chromium' },
    // The script in usr/bin only starts the system's own copy.
    extraDirs: (root) => [join(root, 'usr/lib/chromium')],
    alternative: 'Google Chrome will do too, and is the choice on macOS and on Ubuntu without snap.',
  };
  return findProgram(spec, onProgress);
}
