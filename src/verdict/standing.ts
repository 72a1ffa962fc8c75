import { Outcome, type Column } from './column.ts';
import type { Series } from './series.ts';
import type { Agent, Table } from './table.ts';

/** A candidate's rows on one metric as gates see them: avoiding a score is no better than failing it. */
export class Standing {
  readonly own: Column;
  /** Absent with one agent, and for a pairwise metric, which never scores the baseline. */
  readonly baseline: Column | undefined;

  constructor(table: Table, agent: Agent, series: Series) {
    this.own = agent.column(series);
    this.baseline = series.tie === undefined ? table.baseline?.column(series) : undefined;
  }

  private everScored(row: number): boolean {
    return this.own.scored(row) > 0 || (this.baseline?.scored(row) ?? 0) > 0;
  }

  /** A row that was skipped and never scored is taken to lack what the metric needs, whoever answers it. */
  private applies(row: number): boolean {
    if (this.everScored(row)) return true;
    return this.own.count(row, Outcome.skipped) === 0 && !this.baseline?.count(row, Outcome.skipped);
  }

  /** Answers that have no score through the agent's own doing. */
  forfeited(row: number): number {
    return this.applies(row) ? this.own.count(row, Outcome.unanswered) + this.own.count(row, Outcome.skipped) : 0;
  }

  /** Answers that have no score through no fault of the agent. */
  unknown(row: number): number {
    return this.applies(row) ? this.own.unknown(row) : 0;
  }

  passes(row: number): number {
    return this.own.passes(row) + (this.applies(row) ? this.own.count(row, Outcome.rightlyBlocked) : 0);
  }

  failures(row: number): number {
    return this.own.count(row, Outcome.failed) + this.forfeited(row);
  }
}
