// A network namespace in which loopback is the only network, for the emulator and the tools alike.
import { spawnSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';

const MARK = 'AGENT_VERDICT_BENCH_ISOLATED';
const AS_USER = 'user';

export function isIsolated() {
  const addresses = Object.values(networkInterfaces()).flat();
  return MARK in process.env && addresses.every(({ internal }) => internal);
}

function inNamespace(command, stdio) {
  const isRoot = process.getuid?.() === 0;
  const script = ['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
  const env = { ...process.env, [MARK]: isRoot ? 'root' : AS_USER };
  return spawnSync('unshare', ['--net', ...(isRoot ? [] : ['--map-root-user']), ...script, ...command], { env, stdio });
}

export const canIsolate = () => !(MARK in process.env) && inNamespace(['true'], 'ignore').status === 0;

/** Runs this program again inside a new namespace, and gives its exit code. */
export const rerunIsolated = () => inNamespace(process.argv, 'inherit').status ?? 1;

/** What a command from another terminal needs in front of it to reach this process's servers. */
export function joinPrefix() {
  if (!isIsolated()) return [];
  const user = process.env[MARK] === AS_USER ? ['--user', '--preserve-credentials'] : [];
  return ['nsenter', '--target', String(process.pid), '--net', ...user];
}
