export { earlyLooks } from '../statistics/index.ts';
export { analyse } from './analyse.ts';
export { checkGates } from './check-gates.ts';
export { exitCode } from './decision.ts';
export { decideEarly } from './early-stop.ts';
export { describePower } from './power.ts';
