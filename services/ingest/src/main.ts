import { runServices } from '#libs/nest';
import { bootstrap } from '#libs/runtime';
import { service } from './index.js';

await bootstrap((settings, logger) => runServices([service], settings, logger));
