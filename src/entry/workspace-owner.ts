import { statSync } from 'node:fs';

/**
 * A container starts as root, and root's files in a runner's workspace break its next checkout. So before anything is
 * written, root becomes whoever owns the folder.
 */
export function becomeOwnerOf(folder: string): void {
  if (process.getuid?.() !== 0) return;
  const { uid, gid } = statSync(folder);
  if (uid === 0) return;
  process.setgroups?.([gid]);
  process.setgid?.(gid);
  process.setuid?.(uid);
}
