// Writes dist/README.md, the page that VS Code shows for the extension. That page follows no relative link, and shows
// no picture that is not on the web, not even a data URI. So the manual is appended to it, and pictures are left out.
import { readFileSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';

const CODE = /^```[^]*?^```|`[^`\n]*`/.source;
const HEADING = /^(?<level>#+) (?<title>.+)$/.source;
const LINK = /(?<picture>!?)\[(?<label>(?:`[^`\n]*`|[^\]`])*)\]\((?<target>[^)\s]+)\)/.source;
const PARTS = new RegExp([CODE, HEADING, LINK].join('|'), 'gm');

const root = new URL('..', import.meta.url);
// The loop also meets the pages that are added while it runs.
const pages = new Set(['README.md']);
const texts = [];
for (const page of pages) texts.push(`${anchor(page)}\n\n${convert(page)}`);
writeFileSync(new URL('dist/README.md', root), texts.join('\n---\n\n'));

function convert(page) {
  return readFileSync(new URL(page, root), 'utf8').replace(PARTS, (whole, ...rest) => {
    const { level, title, picture, label, target } = rest.at(-1);
    if (level) return `${level} ${anchor(page, slug(title))}${title}`;
    if (!target || /^https?:/.test(target)) return whole;
    if (picture) return '';
    const [path, section] = target.split('#');
    const linked = path ? posix.join(posix.dirname(page), path) : page;
    if (!linked.endsWith('.md')) return label;
    pages.add(linked);
    return `[${label}](#${idFor(linked, section)})`;
  });
}

/** As GitHub names a heading. */
function slug(title) {
  return title
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
}

function idFor(page, section) {
  return [page.replace(/\W/g, '-'), section].filter(Boolean).join('--');
}

function anchor(page, section) {
  return `<a id="${idFor(page, section)}"></a>`;
}
