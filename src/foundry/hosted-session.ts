import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentSessionResource } from '@azure/ai-projects';
import { FaultError } from '../model/errors.ts';
import { asFault } from '../openai/faults.ts';
import type { Project } from './project.ts';

const POLL_MS = 500;

export interface HostedSession {
  id: string;
  release(): Promise<void>;
}

async function untilStarted(project: Project, name: string, created: AgentSessionResource): Promise<void> {
  const { control, timeoutMs } = project.connection;
  const deadline = Date.now() + timeoutMs;
  let { status } = created;
  while (status === 'creating' && Date.now() < deadline) {
    await sleep(POLL_MS, undefined, { signal: control.signal });
    const read = (abortSignal: AbortSignal) =>
      project.sdk.agents.getSession(name, created.agent_session_id, { abortSignal });
    ({ status } = await project.manage(read));
  }
  if (!['creating', 'failed', 'expired', 'deleting', 'deleted'].includes(status)) return;
  const remedy = "See the agent's logs in the Foundry portal.";
  throw new FaultError({ kind: 'agent', message: `Its session did not start (status "${status}").`, remedy });
}

/** A sandbox of one version, for one row. It is released by the caller, or else when the run stops. */
export async function openHostedSession(project: Project, name: string, version: string): Promise<HostedSession> {
  const { control } = project.connection;
  const { agents } = project.sdk;
  const lane = project.connection.lastingLane(`sessions ${name}`);
  const done = new AbortController();
  const ended = once(control.signal, 'abort', { signal: done.signal }).catch(() => undefined);

  const creation = project.manage((abortSignal) => {
    if (control.signal.aborted) throw new FaultError({ kind: 'service', message: 'The run was stopped.' });
    return agents.createSession(name, { type: 'version_ref', agent_version: version }, { abortSignal });
  }, lane);
  const lifetime = creation.then(async ({ agent_session_id: id }) => {
    await ended;
    // Its own lane: a release must not queue behind creations that wait for it to free a place.
    const releases = project.connection.lastingLane('releases');
    await project.manage((abortSignal) => agents.deleteSession(name, id, { abortSignal }), releases);
  });
  // One that cannot be released expires by itself, and the answer is no less good.
  const released = control.holding(lifetime).catch(() => undefined);
  const release = () => {
    done.abort();
    return released;
  };

  try {
    const created = await creation;
    await untilStarted(project, name, created);
    return { id: created.agent_session_id, release };
  } catch (error) {
    await release();
    throw asFault(error, 'service');
  }
}
