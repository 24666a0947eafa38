import fc from 'fast-check';

fc.configureGlobal({ seed: 20161222, numRuns: 200 });
