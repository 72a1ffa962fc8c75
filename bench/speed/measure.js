// A case's figures for each tool: the median of several runs, where runs are short.
import { runOnce } from './run.js';

export const REPEATS = [
  { underSeconds: 3, runs: 5 },
  { underSeconds: 12, runs: 3 },
];

export const labelOf = ({ tool, setting }) => (setting.label ? `${tool} (${setting.label})` : tool);

function wantsMore(runs, fixed) {
  if (runs.length === 0) return true;
  if (runs.at(-1).problem) return false;
  return runs.length < (fixed ?? REPEATS.find(({ underSeconds }) => runs[0].seconds < underSeconds)?.runs ?? 1);
}

/** The run of median time, with the highest memory of any. A run that went wrong is never hidden behind the others. */
function summarise({ runs, ...entrant }) {
  const sorted = runs.toSorted((a, b) => a.seconds - b.seconds);
  const shown = runs.find(({ problem }) => problem) ?? sorted[sorted.length >> 1];
  const megabytes = Math.max(...runs.map((run) => run.megabytes));
  return { ...entrant, ...shown, megabytes, times: sorted.map(({ seconds }) => seconds) };
}

/** The tools take turns, so that a change in the machine's load falls on all of them. */
export async function measure(workload, entrants, bench) {
  const all = entrants.map((entrant) => ({ ...entrant, runs: [] }));
  for (let waiting = all; waiting.length > 0; waiting = all.filter(({ runs }) => wantsMore(runs, bench.runs))) {
    for (const entrant of waiting) {
      const run = await runOnce(workload, entrant, bench);
      console.error(`${workload.name}, ${labelOf(entrant)}: ${run.seconds.toFixed(2)} s`);
      entrant.runs.push(run);
    }
  }
  return all.map(summarise);
}
