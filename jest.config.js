export default {
  testMatch: ['<rootDir>/test/**/*.test.js'],
  extensionsToTreatAsEsm: ['.ts', '.hbs', '.css'],
  transform: { '(\\.ts|[\\\\/]templates[\\\\/].+\\.(hbs|css|browser\\.js))$': '<rootDir>/test/support/transform.js' },
  globalSetup: '<rootDir>/test/support/build-bundle.js',
  testTimeout: 60_000,
  // The tests mostly wait for child processes, so a worker for each core pays off.
  maxWorkers: '100%',
};
