import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { columnSource } from '../agents/column.ts';
import { liveSource } from '../agents/conversation.ts';
import type { Source } from '../agents/source.ts';
import { chooseStoredAgent, storedSource } from '../agents/stored.ts';
import { findColumn } from '../dataset/index.ts';
import { parseAgentId } from '../inputs/agent-ids.ts';
import { outputFiles } from '../ledger/output-folder.ts';
import { readResults } from '../ledger/results-file.ts';
import type { Dataset } from '../model/dataset.ts';
import { InputError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import type { AgentInfo, ResultRow, Results } from '../model/results.ts';
import { closest } from '../model/suggest.ts';
import type { AgentProfile, AgentSpec } from '../model/target.ts';
import { toolCallsOf } from '../model/transcript.ts';
import { tokensOf } from '../model/usage.ts';
import type { Job } from './job.ts';
import type { Problems } from './problems.ts';

export interface Agent {
  info: AgentInfo;
  source: Source;
}

export function columnNamed(name: string, { rows, path }: Dataset, askedBy: string): string {
  const found = findColumn(rows, name);
  if (found !== undefined) return found;
  const columns = [...new Set(rows.flatMap(({ input }) => Object.keys(input)))];
  const likely = closest(name, columns);
  const remedy =
    likely === undefined ? `Its columns are ${columns.slice(0, 30).join(', ')}.` : `Did you mean "${likely}"?`;
  throw new InputError({ file: path, message: `No row has the column "${name}", which ${askedBy} names.`, remedy });
}

/** Results hold no definition, so evaluators that need one get it from the project, if the version is still there. */
async function profileOf(
  { id, sameAs, kind, instructionsHash }: AgentInfo,
  job: Job,
): Promise<AgentProfile | undefined> {
  if (kind !== 'prompt' && kind !== 'hosted') return { tools: [] };
  const spec = parseAgentId(sameAs ?? id);
  const target = spec.type === 'agent' ? await job.services.openTarget(spec).catch(() => undefined) : undefined;
  if (kind === 'hosted') return { tools: [] };
  return target?.info.instructionsHash === instructionsHash ? target?.profile : undefined;
}

/** Results do not say whether a column recorded calls, so one that shows none is taken not to. */
function columnProfile({ id }: AgentInfo, { answers }: Results): AgentProfile {
  const madeCalls = answers.some(({ agent, transcript }) => agent === id && toolCallsOf(transcript ?? []).length > 0);
  return { tools: [], callsUnknown: !madeCalls };
}

async function openStored(spec: Extract<AgentSpec, { type: 'results' }>, rows: ResultRow[], job: Job): Promise<Source> {
  const path = resolve(job.workspace, spec.path);
  const written = outputFiles(resolve(job.workspace, job.inputs['output-dir'])).results;
  if (existsSync(path) && existsSync(written) && realpathSync(path) === realpathSync(written)) {
    const message = 'This run would overwrite the results that it takes answers from.';
    throw new InputError({ file: spec.path, message, remedy: 'Copy the file elsewhere, or set another output-dir.' });
  }
  const earlier = await readResults(path, spec.path);
  const agent = chooseStoredAgent(earlier, spec.path, spec.agent);
  const profile = agent.kind === 'column' ? columnProfile(agent, earlier) : await profileOf(agent, job);
  return storedSource({ earlier, file: spec.path, agent, profile }, rows);
}

async function openSource(spec: AgentSpec, dataset: Dataset, rows: ResultRow[], job: Job): Promise<Source> {
  if (spec.type === 'column') return columnSource(columnNamed(spec.column, dataset, 'agent-ids'), dataset);
  if (spec.type === 'results') return openStored(spec, rows, job);
  const target = await job.services.openTarget(spec);
  return liveSource(target, dataset, (usage) => job.control.spend('agent', tokensOf(usage)));
}

/** The baseline first. An id that is already taken gets `#2`, and is a noise check unless it is only a column's name. */
function withRoles(sources: Source[], baselineAt: number): Agent[] {
  const ordered = [...sources.slice(baselineAt, baselineAt + 1), ...sources.toSpliced(baselineAt, 1)];
  return ordered.map((source, index) => {
    const { id, ...described } = source.info;
    const twins = ordered.slice(0, index).filter(({ info }) => info.id === id);
    const sameAgent = twins.some(({ info }) => info.kind !== 'column' || info.storedIn === described.storedIn);
    const role = index === 0 && ordered.length > 1 ? 'baseline' : 'candidate';
    const unique = twins.length > 0 ? `${id}#${twins.length + 1}` : id;
    return { source, info: { id: unique, role, ...described, ...(sameAgent && { sameAs: id }) } };
  });
}

export async function readAgentIds({ inputs }: Job, problems: Problems): Promise<AgentSpec[]> {
  const written = inputs['agent-ids'] ?? [];
  if (written.length === 0)
    problems.add({ message: 'agent-ids is missing.', remedy: 'Name the agents: shop:1,shop:2.' });
  if (written.length > LIMITS.agents) {
    const message = `agent-ids names ${written.length} agents, and a run takes ${LIMITS.agents} at most.`;
    problems.add({ message, remedy: 'Compare them in several runs.' });
  }
  const specs = await Promise.all(written.map((id) => problems.from(() => parseAgentId(id))));
  return specs.filter((spec) => spec !== undefined);
}

/** Those that can be opened; the others are added to the problems. */
export async function openAgents(
  specs: AgentSpec[],
  { dataset, rows }: { dataset: Dataset; rows: ResultRow[] },
  job: Job,
  problems: Problems,
): Promise<Agent[]> {
  const opened = await Promise.all(specs.map((spec) => problems.from(() => openSource(spec, dataset, rows, job))));
  const sources = opened.filter((source) => source !== undefined);
  const baseline = job.inputs['baseline-agent-id'];
  if (baseline === undefined || sources.length < specs.length) return withRoles(sources, 0);

  let at = specs.findIndex(({ written }) => written === baseline);
  if (at < 0) at = sources.findIndex(({ info }) => info.id === baseline);
  if (at < 0) {
    const remedy = `Add it there, or name one of ${sources.map(({ info }) => info.id).join(', ')}.`;
    problems.add({ message: 'baseline-agent-id is not among agent-ids.', remedy });
  }
  return withRoles(sources, Math.max(0, at));
}
