import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';

export const digestOf = (data) => `sha256:${createHash('sha256').update(data).digest('hex')}`;

/** A tar archive packed with gzip. A value is a file's content, `{ link }` or `{ hardLink }`. */
export function packArchive(files, prefix = '') {
  const blocks = Object.entries(files).flatMap(([name, content]) => {
    const linkpath = content.link ?? content.hardLink;
    const isLink = typeof linkpath === 'string';
    const body = Buffer.from(isLink ? '' : content);
    const type = isLink ? (content.hardLink ? 'Link' : 'SymbolicLink') : 'File';
    const header = new Header({
      path: prefix + name,
      type,
      size: body.length,
      mode: 0o644,
      ...(isLink && { linkpath }),
    });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

/** The files of a chart with no templates but those given. */
export const chartFiles = (name, version, files = {}) => ({
  'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: ${version}\n`,
  ...files,
});
