import type { ModelDeployment } from '@azure/ai-projects';
import { InputError } from '../model/errors.ts';
import { suggestion } from '../model/suggest.ts';
import type { ChatModel } from '../openai/chat.ts';
import { asSetUpError, FOUNDRY_ACCESS } from '../openai/faults.ts';
import { hasStatus } from '../scheduler/call-error.ts';
import type { Project } from './project.ts';

async function modelBehind(project: Project, name: string): Promise<string | undefined> {
  // "connection/deployment" names a model of another resource, which the project does not list.
  if (name.includes('/')) return undefined;
  const { deployments } = project.sdk;
  try {
    const found = (await project.manage((abortSignal) => deployments.get(name, { abortSignal }))) as ModelDeployment;
    return `${found.modelName} ${found.modelVersion}`;
  } catch (error) {
    // A role may allow calling a deployment but not reading it.
    if (hasStatus(error, 403)) return undefined;
    if (!hasStatus(error, 404)) throw asSetUpError(error, `read the deployment "${name}"`);
    const others = await project.list((abortSignal) => deployments.list({ abortSignal })).catch(() => []);
    const names = others.map((deployment) => deployment.name);
    const remedy = suggestion(name, names, 'Use a name from Models in the Foundry portal.');
    throw new InputError({ message: `The project has no model deployment "${name}".`, remedy });
  }
}

/** The identity names the model too, since a deployment can be moved to another and keep its name. */
export async function openDeployment(project: Project, name: string): Promise<{ chat: ChatModel; identity: string }> {
  const model = await modelBehind(project, name);
  const lane = project.connection.lane(`deployment ${name}`);
  return {
    chat: { client: project.openai, model: name, lane, accessRemedy: FOUNDRY_ACCESS },
    identity: model === undefined ? name : `${name} (${model})`,
  };
}
