import type { AgentVersion, HostedAgentDefinition, PromptAgentDefinition } from '@azure/ai-projects';
import { InputError } from '../model/errors.ts';
import { textIn, type JsonObject } from '../model/json.ts';
import { contentHash } from '../model/keys.ts';
import type { FoundryAgentSpec, Target, ToolDefinition } from '../model/target.ts';
import type { Item } from '../model/transcript.ts';
import { asFault } from '../openai/faults.ts';
import { findVersion } from './agent-versions.ts';
import { openHostedSession } from './hosted-session.ts';
import type { Project } from './project.ts';
import { respondVia } from './responses.ts';

/** Tools that change nothing outside the call. Functions are among them: they run here, as mocks. */
const HARMLESS_TOOL =
  /^(function|file_search|azure_ai_search|code_interpreter|image_generation|capture_structured_outputs)$|^(web_search|bing_|sharepoint_grounding|fabric_dataagent)/;

interface Found {
  project: Project;
  id: string;
  agent: { name: string; version: string };
  retrySideEffects: boolean;
}

const nothingToClose = () => Promise.resolve();

function couldAct(tools: JsonObject[], items: Item[]): boolean {
  if (items.some((item) => item.type === 'approval' && item.approved)) return true;
  const asksFirst = (tool: JsonObject) => tool.type === 'mcp' && (tool.require_approval ?? 'always') === 'always';
  return tools.some((tool) => !HARMLESS_TOOL.test(textIn(tool.type) ?? '') && !asksFirst(tool));
}

function promptTarget({ project, id, agent, retrySideEffects }: Found, definition: PromptAgentDefinition): Target {
  const { model, instructions } = definition;
  const tools = (definition.tools ?? []) as unknown as JsonObject[];
  const functions = tools
    .filter(({ type }) => type === 'function')
    .map(({ name, description, parameters }) => ({ name, description, parameters }) as ToolDefinition);
  // Built-in tools go by their type even when named: that is how evaluators know an agent that searches.
  const toolNames = tools.map(
    ({ type, name, server_label }) => textIn(type === 'function' ? name : (server_label ?? type)) ?? 'tool',
  );
  const route = {
    client: project.openai,
    lane: project.connection.lane(`deployment ${model}`),
    agent,
    fields: {
      agent_reference: { type: 'agent_reference', ...agent },
      // Retrieval evaluators need the hits, which come only on request.
      include: tools.some(({ type }) => type === 'file_search') ? ['file_search_call.results'] : undefined,
    },
    repeatable: (items: Item[]) => retrySideEffects || !couldAct(tools, items),
  };
  return {
    info: { id, kind: 'prompt', model, toolNames, instructionsHash: contentHash(instructions ?? '') },
    profile: { instructions: textIn(instructions), tools: functions },
    open: () => Promise.resolve({ send: respondVia(route), close: nothingToClose }),
  };
}

/** Hosted and workflow agents hide their model and tools, so each has a lane of its own and may always have acted. */
function opaqueRoute({ project, agent, retrySideEffects }: Found) {
  return { lane: project.connection.lane(`agent ${agent.name}`), agent, repeatable: () => retrySideEffects };
}

function hostedTarget(found: Found, definition: HostedAgentDefinition): Target {
  const { project, id, agent } = found;
  for (const value of Object.values(definition.environment_variables ?? {})) project.connection.secrets.add(value);
  const protocols = definition.protocol_versions?.map(({ protocol }) => protocol) ?? [];
  if (protocols.length > 0 && !protocols.includes('responses')) {
    throw new InputError({
      message: `The hosted agent ${id} speaks ${protocols.join(' and ')}, and only the responses protocol can be called.`,
      remedy: 'Add that protocol to it, or store its answers in the data file and use column=NAME.',
    });
  }
  const client = project.openaiClient(agent.name);
  return {
    info: { id, kind: 'hosted' },
    profile: { tools: [] },
    async open() {
      const session = await openHostedSession(project, agent.name, agent.version);
      const send = respondVia({ ...opaqueRoute(found), client, fields: { agent_session_id: session.id } });
      return { send, close: () => session.release() };
    },
  };
}

function workflowTarget(found: Found): Target {
  const { project, id, agent } = found;
  const client = project.openai;
  return {
    info: { id, kind: 'workflow' },
    profile: { tools: [] },
    async open() {
      const conversation = await project
        .manage((signal) => client.conversations.create({}, { signal }))
        .catch((error: unknown) => {
          throw asFault(error, 'service');
        });
      const fields = { conversation: conversation.id, agent_reference: { type: 'agent_reference', ...agent } };
      const close = async () => {
        // One that stays behind does no harm to the answer.
        await project
          .manage((signal) => client.conversations.delete(conversation.id, { signal }))
          .catch(() => undefined);
      };
      return { send: respondVia({ ...opaqueRoute(found), client, fields }), close };
    },
  };
}

function checkActive(id: string, { status = 'active' }: AgentVersion): void {
  if (status === 'active') return;
  const remedy = status === 'creating' ? 'Wait until it is active.' : 'Name a version that is active.';
  throw new InputError({ message: `The agent ${id} cannot be called: its status is "${status}".`, remedy });
}

export async function openAgent(project: Project, spec: FoundryAgentSpec, retrySideEffects: boolean): Promise<Target> {
  const version = await findVersion(project, spec);
  const agent = { name: version.name, version: version.version };
  const found = { project, agent, id: `${agent.name}:${agent.version}`, retrySideEffects };
  checkActive(found.id, version);
  const { definition } = version;
  if (definition.kind === 'prompt') return promptTarget(found, definition as PromptAgentDefinition);
  if (definition.kind === 'hosted') return hostedTarget(found, definition as HostedAgentDefinition);
  if (definition.kind === 'workflow') return workflowTarget(found);
  throw new InputError({
    message: `The agent ${found.id} is of the kind "${definition.kind}", and only prompt, hosted and workflow agents can be called.`,
    remedy: 'Store its answers in the data file and use column=NAME.',
  });
}
