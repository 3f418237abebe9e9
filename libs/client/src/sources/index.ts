// Adding a source and rotating its key, for the CLI, `apply` and the console. It runs in a browser too. It is an entry
// point of its own because it loads the validators, which most commands do without.
export {
  addSource,
  addStreamRoutine,
  type AddedSource,
  connectionOf,
  createSource,
  firstSubscriptionId,
  installKey,
  type SourceDraft,
  urlOf,
} from './add.js';
export { catchUpFromTexts, catchUpToTexts, sealCatchUp } from './catch-up.js';
export { rotationTo } from './keys.js';
export { awaitPostedSecret } from './posted-secret.js';
export { verifyTokenOf } from './verify-token.js';
