// Pure functions of a run's results: the same results give the same bytes, in any locale or time zone.
export { renderSummary } from './summary.ts';
export { renderTable } from './table.ts';
export { renderTerminal } from './terminal.ts';
