import { bootstrap } from '#libs/runtime';
import { runRelay } from './index.js';

await bootstrap(runRelay);
