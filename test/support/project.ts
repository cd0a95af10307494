import fs from 'node:fs';
import { join, relative } from 'pathe';
import { expect } from 'vitest';
import { createHost } from '../../server/src/host/host';
import { createService } from '../../server/src/cli/service';
import { applyEdits } from '../../server/src/base/span';
import { contentPath, recordPath } from '../../server/src/remote/cache';
import { sourceKey } from '../../server/src/remote/source';
import { commitAll, git, makeFolder, write } from './folder';

/** Files from a text in which each starts with `-- name --`. A text with no such line is `app.yaml`. */
function filesOf(archive) {
  if (typeof archive !== 'string') return archive;
  const [head, ...parts] = archive.replace(/^\n/, '').split(/^-- (.+) --\r?\n/m);
  if (parts.length === 0) return { 'app.yaml': head };
  return Object.fromEntries(parts.flatMap((name, index) => (index % 2 === 0 ? [[name, parts[index + 1]]] : [])));
}

/** A temporary folder with the service working in it. It is removed when the test ends. */
export function project(archive = {}) {
  const root = makeFolder(filesOf(archive));
  const helmFolders = {
    repository: join(root, '.cache/repository'),
    content: join(root, '.cache/content'),
    repositoriesFile: join(root, '.cache/repositories.yaml'),
  };
  const cacheFolder = makeFolder({});
  const service = () => createService({ ...createHost(), workingFolder: root, helmFolders, cacheFolder });
  const read = (name = 'app.yaml') => fs.readFileSync(join(root, name), 'utf8');
  const writeAll = (files) => {
    for (const [name, content] of Object.entries(filesOf(files))) write(join(root, name), content);
  };
  const check = (selection = {}) => service().check({ paths: ['.'], ...selection });
  const place = ({ file, range }) => `${relative(root, file)}:${range.start.line + 1}`;
  return {
    root,
    read,
    /** Puts files into the cache, as `fetch` would. With `file`, the source is that one file or chart archive. */
    fetched(source, files, { version = '1.0.0', file = '' } = {}) {
      const content = contentPath(sourceKey(source));
      for (const [name, text] of Object.entries(filesOf(files))) write(join(cacheFolder, content, name), text);
      write(join(cacheFolder, recordPath(source)), JSON.stringify({ version, path: join(content, file) }));
    },
    write: writeAll,
    git: (...args) => git(root, ...args),
    check,
    place,
    commit: () => commitAll(root),
    /** Each finding as `file:line code key`. */
    async findings(selection = {}) {
      const { findings } = await check(selection);
      return findings.map(({ at, code, key }) => [place(at), code, key ?? []].flat().join(' '));
    },
    /** The fixes of a finding, each with the text that it leaves in the file which it edits. */
    async fixes(selection = {}, index = 0) {
      const report = await check(selection);
      return (await report.fixesFor(report.findings.at(index))).map((fix) => {
        const file = relative(root, fix.edits[0].file);
        return { ...fix, file, text: applyEdits(read(file), fix.edits) };
      });
    },
    /** Applies the automatic fixes, as `mergelint fix` does. */
    async fix(allow, selection = {}) {
      const result = await service().fix({ paths: ['.'], ...selection }, allow);
      writeAll(Object.fromEntries(result.changes.map(({ file, after }) => [relative(root, file), after])));
      return result;
    },
  };
}

/** Checks the files. The findings and the comments `#@ CODE KEY SEVERITY` must pair off, line by line. */
export async function check(archive, selection = {}) {
  const files = filesOf(archive);
  const expected = Object.entries(files).flatMap(([name, text]) =>
    String(text)
      .split('\n')
      .flatMap((line, index) =>
        line
          .split('#@ ')
          .slice(1)
          .map((marker) => `${name}:${index + 1} ${marker.trim()}`),
      ),
  );
  const { check, place } = project(files);
  const { findings } = await check(selection);
  const actual = findings.map(({ at, code, key, severity }) => [place(at), code, key ?? [], severity].flat().join(' '));
  expect(actual.sort()).toEqual(expected.sort());
  return findings;
}
