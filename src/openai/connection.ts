import type { Secrets } from '../model/secrets.ts';
import type { Lane } from '../scheduler/lane.ts';
import type { RunControl } from '../scheduler/run-control.ts';
import type { Send } from './transport.ts';

/** What every client of one run shares. */
export interface Connection {
  send: Send;
  /** One lane for each name, so that agents and a judge on one deployment share its quota. */
  lane(name: string): Lane;
  /** The same, for calls that create or release something and so must outlast a stop. */
  lastingLane(name: string): Lane;
  control: RunControl;
  secrets: Secrets;
  timeoutMs: number;
}
