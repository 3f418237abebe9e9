const SPEC = '\\.spec\\.ts$';
const CONTROL_PLANE = '^services/(subscriptions|receipts)/';
const CONSOLE = '^services/console/';
const SERVE = '^services/cli/src/commands/(serve|relay)\\.ts$';

const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

export default {
  forbidden: [
    rule(
      'services-stand-alone',
      'Services share code through libs/, never directly.',
      { path: '^services/([^/]+)/', pathNot: SERVE },
      { path: '^services/', pathNot: '^services/$1/' },
    ),
    rule(
      'serve-loads-entry-points',
      'The serve and relay commands know a service by its entry point alone.',
      { path: SERVE },
      { path: '^services/', pathNot: '^services/(cli/|[^/]+/src/index\\.ts$)' },
    ),
    rule('libs-know-no-service', 'A library never imports a service.', { path: '^libs/' }, { path: '^services/' }),
    rule(
      'model-stands-alone',
      'The model runs in a browser too, and every other library builds on it.',
      { path: '^libs/model/', pathNot: SPEC },
      { path: '^libs/', pathNot: '^libs/model/' },
    ),
    rule(
      'runtime-knows-only-the-model',
      'A process and its listeners need no framework, vendor or server.',
      { path: '^libs/runtime/', pathNot: SPEC },
      { path: '^libs/|node_modules/@nestjs/', pathNot: '^libs/(runtime|model)/' },
    ),
    rule(
      'one-entry-point',
      'Import a library as #libs/NAME. Opening a secret, making an attempt, adding a source, checkpoints and the validators of documents have entry points of their own.',
      { path: '^((?:libs|services)/[^/]+)/' },
      {
        path: '^libs/',
        pathNot:
          '^($1/|libs/[^/]+/src/(checkpoints/|documents/|sources/)?index\\.ts$|libs/secrets/src/(open|keyring)\\.ts$|libs/targets/src/attempts\\.ts$)',
      },
    ),
    rule(
      'only-jetstream-speaks-nats',
      "Hookwell's messages go through libs/jetstream. Users' programs have libs/client.",
      { path: '^(libs|services)/', pathNot: ['^libs/(dial|jetstream|client/src/stream)/', SPEC] },
      { path: '^libs/dial/|(^|/)node_modules/nats/' },
    ),
    rule(
      'control-plane-opens-nothing',
      'The control plane can seal, but never open a secret or a body, not even through another library.',
      { path: CONTROL_PLANE, pathNot: SPEC },
      { path: '^libs/(bodies/|secrets/src/(open|keyring)\\.ts$|targets/src/attempts\\.ts$)', reachable: true },
    ),
    rule(
      'console-runs-in-a-browser',
      "A browser has none of Node's modules.",
      { path: [`${CONSOLE}src/`, '^libs/client/src/sources/'], pathNot: SPEC },
      { dependencyTypes: ['core'] },
    ),
    rule(
      'relay-stays-small',
      'The relay runs on a public host, and has nothing that could reach a server or open a secret.',
      { path: '^services/relay/', pathNot: SPEC },
      { path: '^libs/(bodies/|secrets/src/keyring)|node_modules/(@nestjs|typeorm|pg|nats)/', reachable: true },
    ),
    rule(
      'product-needs-no-dev-dependency',
      'Users do not get development dependencies, tests or the benchmark. The console is bundled.',
      { path: '^(libs|services)/', pathNot: [SPEC, CONSOLE] },
      {
        dependencyTypes: ['npm-dev', 'npm-no-pkg'],
        dependencyTypesNot: ['type-only'],
        pathNot: 'node_modules/@types/',
      },
    ),
    rule(
      'product-needs-no-tooling',
      'Tests, scripts and the benchmark are not in the package.',
      { path: '^(libs|services)/', pathNot: SPEC },
      { path: '^(test|bench|scripts)/' },
    ),
    rule(
      'no-cycles',
      'Files that import each other, even only for types, cannot be read or changed one at a time.',
      {},
      { circular: true },
    ),
    rule('imports-resolve', 'An import that is not followed escapes these rules.', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    // libs/client has a package.json of its own, which lists only what its tarball needs.
    combinedDependencies: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['hookwell-source', 'import', 'require', 'node', 'default'],
    },
  },
};
