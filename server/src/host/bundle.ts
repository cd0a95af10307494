import { createHash } from 'node:crypto';
import { accessSync, constants, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';

/** By then a server has checked its first file, so the code for that is compiled too. */
const WARM_MS = 1000;

/**
 * Loads a CommonJS bundle, and keeps V8's compiled code beside it for the next start, of which compiling is half.
 * `module.enableCompileCache` would do this, but needs Node 22.
 */
export function loadBundle<Exports>(file: string): Exports {
  const [source, cacheFile] = [readFileSync(file), `${file}.cache`];
  // V8 itself tells sources apart only by their length.
  const digest = createHash('sha256').update(source).update(`${process.versions.v8} ${process.arch}`).digest();
  const cachedData = readCache(cacheFile, digest);
  const script = new Script(`(function (module, require) {${source.toString()}\n})`, { filename: file, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    const save = (): void => {
      process.off('exit', save);
      writeCache(cacheFile, digest, script);
    };
    process.on('exit', save);
    setTimeout(save, WARM_MS).unref();
  }
  const module = { exports: {} as Exports };
  script.runInThisContext()(module, createRequire(file));
  return module.exports;
}

function readCache(file: string, digest: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(file);
    return digest.equals(stored.subarray(0, digest.length)) ? stored.subarray(digest.length) : undefined;
  } catch {
    return undefined;
  }
}

/** In one step, since another process may be reading it. A read-only installation goes without. */
function writeCache(file: string, digest: Buffer, script: Script): void {
  const temporary = `${file}.${process.pid}`;
  try {
    accessSync(dirname(file), constants.W_OK);
    writeFileSync(temporary, Buffer.concat([digest, script.createCachedData()]), { flush: true });
    renameSync(temporary, file);
  } catch {
    rmSync(temporary, { force: true });
  }
}
