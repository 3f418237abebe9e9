import { availableParallelism } from 'node:os';

const swc = {
  jsc: {
    target: 'es2023',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
  },
};

export default {
  roots: ['<rootDir>/libs', '<rootDir>/services', '<rootDir>/test'],
  testMatch: ['**/*.spec.ts'],
  testTimeout: 120_000,
  // A whole-system spec spends much of its time waiting, so more run at once than there are cores.
  maxWorkers: Math.min(availableParallelism() + 1, 6),
  workerIdleMemoryLimit: '800MB',
  globalSetup: '<rootDir>/test/support/global-setup.js',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', swc] },
  moduleNameMapper: {
    '^#libs/api/documents$': '<rootDir>/libs/api/src/documents/index.ts',
    '^#libs/client/sources$': '<rootDir>/libs/client/src/sources/index.ts',
    '^#libs/ledger/checkpoints$': '<rootDir>/libs/ledger/src/checkpoints/index.ts',
    '^#libs/secrets/(.*)$': '<rootDir>/libs/secrets/src/$1.ts',
    '^#libs/targets/attempts$': '<rootDir>/libs/targets/src/attempts.ts',
    '^#cli/servers$': '<rootDir>/services/cli/src/servers/index.ts',
    '^#(libs|services)/(.*)$': '<rootDir>/$1/$2/src/index.ts',
    '^#test/(.*)$': '<rootDir>/test/support/$1.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};
