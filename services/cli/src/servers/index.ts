export { readIfPresent, writePrivateFile } from './files.js';
export { findNats, type NatsOptions, reloadNatsUsers, startNats } from './nats.js';
export { freePort, isPortFree } from './ports.js';
export { findPostgres } from './postgres-program.js';
export { runPostgresTool } from './postgres-tools.js';
export { startPostgres } from './postgres.js';
export { lockFolder, recordedLivePid, recordProcess, stopChild, stopOrphan } from './processes.js';
export { findProgram, type OnProgress, type Program, type ProgramSpec } from './programs.js';
export type { PrivateServer, ServerOptions } from './server.js';
