import type { Provider } from '@nestjs/common';
import { ServiceContext } from '#libs/nest';
import { Transformer } from './transformer.js';

export const transformerProvider: Provider = {
  provide: Transformer,
  inject: [ServiceContext],
  useFactory({ logger, lifetime }: ServiceContext): Transformer {
    const transformer = new Transformer((err) => logger.error({ err }, 'the thread that runs transforms has failed'));
    lifetime.onStop(() => transformer.close());
    return transformer;
  },
};
