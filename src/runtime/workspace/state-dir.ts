import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Keyring } from '../../base/keyring.ts';

export const stateDirOf = (workspaceDir: string): string => join(workspaceDir, '.patchbay');

/** Makes `.patchbay/`, which only its owner can read and which ignores itself in git. */
export function openStateDir(workspaceDir: string): string {
  const dir = stateDirOf(workspaceDir);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  if (!existsSync(join(dir, '.gitignore'))) writeFileSync(join(dir, '.gitignore'), '*\n');
  return dir;
}

/** The generated secret, if there is one. */
export const keptSecret = (stateDir: string): string | undefined =>
  existsSync(join(stateDir, 'secret')) ? generatedSecret(stateDir) : undefined;

/** The secret that signs tokens, made on first use. */
export function generatedSecret(stateDir: string, name = 'secret'): string {
  const file = join(stateDir, name);
  if (!existsSync(file)) {
    // Linking is atomic and never replaces, so processes that start together end up with the same whole secret.
    const candidate = `${file}.${process.pid}`;
    try {
      writeFileSync(candidate, randomBytes(32).toString('base64url'), { mode: 0o600 });
      linkSync(candidate, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(candidate, { force: true });
    }
  }
  return readFileSync(file, 'utf8').trim();
}

/** The file with the new secret, which exists only until a rotation has ended. */
export const NEXT_SECRET = 'secret.next';

export function generatedKeyring(stateDir: string): Keyring {
  const secret = generatedSecret(stateDir);
  const isRotating = existsSync(join(stateDir, NEXT_SECRET));
  return isRotating ? new Keyring(generatedSecret(stateDir, NEXT_SECRET), secret) : new Keyring(secret);
}

export const adoptNextSecret = (stateDir: string): void =>
  renameSync(join(stateDir, NEXT_SECRET), join(stateDir, 'secret'));
