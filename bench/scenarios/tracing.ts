import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { startPosting } from '../contenders/hookwell/dispatched.js';
import { startTarget } from '../contenders/target.js';
import { figure, print } from '../harness/report.js';
import { compare } from '../harness/rounds.js';
import type { Scenario } from '../harness/scenario.js';

export const scenario: Scenario = {
  summary: '1 KB events to an HTTP target with all or a tenth of them traced, against none',
  async run(scope, { rounds, events = 16_000 }) {
    let exports = 0;
    const collector = createServer((request, response) => {
      exports++;
      request.resume().on('end', () => response.end());
    });
    await once(collector.listen(0, '127.0.0.1'), 'listening');
    scope.defer(() => collector.close().closeAllConnections());
    const all = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(collector.address() as AddressInfo).port}` };
    const tenth = { ...all, OTEL_TRACES_SAMPLER: 'parentbased_traceidratio', OTEL_TRACES_SAMPLER_ARG: '0.1' };

    const target = await startTarget(scope);
    const [plain, traced, sampled] = await compare(
      [
        await startPosting(scope, 1024, target, { env: { OTEL_SDK_DISABLED: 'true' } }),
        await startPosting(scope, 1024, target, { name: 'all traced', env: all }),
        await startPosting(scope, 1024, target, { name: 'a tenth traced', env: tenth }),
      ],
      { rounds, events },
    );
    if (exports === 0) throw new Error('The collector was sent nothing.');
    const [ofAll, ofTenth] = [traced, sampled].map(({ perSecond }) => figure(perSecond / plain.perSecond));
    print(`  rate against untraced: ${ofAll} with all traced, ${ofTenth} with a tenth`);
  },
};
