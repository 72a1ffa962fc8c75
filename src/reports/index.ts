// Pure functions of a run's results: the same results give the same bytes, in any locale or time zone.
export { annotationsFor, type Annotation } from './annotations.ts';
export { renderComment } from './comment.ts';
export { renderHtml } from './html.ts';
export { renderJunit } from './junit.ts';
export { renderSummary } from './summary.ts';
export { paragraph, renderTable } from './table.ts';
export { renderTerminal } from './terminal.ts';
