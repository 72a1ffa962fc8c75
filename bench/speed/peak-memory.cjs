// Preloaded into each tool: leaves its peak resident memory, in KiB, in its working folder.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { resolve } = require('node:path');

const STATUS = '/proc/self/status';
const file = resolve('peak-memory');

// On Linux, maxRSS starts from the size of the parent process, which here holds the emulator.
const peak = () =>
  existsSync(STATUS) ? /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, 'utf8'))[1] : process.resourceUsage().maxRSS;

process.on('exit', () => writeFileSync(file, String(peak())));
