import type { Catalog } from './catalog.ts';
import type { Judge } from './evaluator.ts';
import type { LiveSpec, Target } from './target.ts';

/** What the batching of Foundry runs needs to know of the job. */
export interface Workload {
  name: string;
  agents: number;
  /** Answers that each agent gives in the current stage. */
  answersPerAgent(): number;
  /** Whether agent calls are under way, so that a part-filled run would do better to wait. */
  moreComing(): boolean;
  /** Notes that outlive the process, so that a resumed job collects the runs that it had started. */
  notes: { get(key: string): unknown; put(key: string, value: unknown): void };
}

export interface ProjectCatalog extends Catalog {
  /** Must come before `score`. */
  begin(workload: Workload): void;
  portalUrls(agent: string): string[];
}

/** The outside world, as the pipeline sees it. */
export interface Services {
  /** Throws an InputError for what does not exist or cannot be called. */
  openTarget(spec: LiveSpec): Promise<Target>;
  /** The judge of `deployment-name`, or another model of the same project or server. */
  openJudge(model?: string): Promise<Judge>;
  /** Undefined without a project endpoint. */
  catalog: ProjectCatalog | undefined;
}
