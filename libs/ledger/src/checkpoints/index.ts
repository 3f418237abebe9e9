// Also an entry point of its own, so that the CLI verifies an export without loading the database's and broker's clients.
export { generateLedgerKey, importLedgerKey, LedgerKey } from './key.js';
export { linesOf } from './lines.js';
export { type Claim, openStatement, parseStatement, type Statement } from './statement.js';
export { type Finding, verifyExport } from './verify.js';
