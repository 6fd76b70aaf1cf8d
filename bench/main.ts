import { Command } from 'commander';
import { describeHardware, print } from './output.ts';
import { budgetsSuite } from './suites/budgets.ts';
import { busySuite } from './suites/busy.ts';
import { compareSuite } from './suites/compare.ts';
import { profilesSuite } from './suites/profiles.ts';
import { rulesSuite } from './suites/rules.ts';
import { tourSuites } from './suites/tours.ts';
import { transportsSuite } from './suites/transports.ts';

// Exiting runs the handlers that end the servers.
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => process.exit(1));

const program = new Command('npm run bench --')
  .description(
    'Times the built product, and prints Markdown with missed targets in bold. Needs Linux, Go for the other systems, and chromium for pages.',
  )
  .hook('preAction', () => print(`Measured on ${describeHardware()}.`));

for (const addSuite of [
  compareSuite,
  transportsSuite,
  tourSuites,
  busySuite,
  budgetsSuite,
  profilesSuite,
  rulesSuite,
])
  addSuite(program);

await program.parseAsync();
