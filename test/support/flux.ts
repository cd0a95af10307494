import { createService } from '../../server/src/cli/service';
import { createHost } from '../../server/src/host/host';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { toData } from '../../server/src/syntax/yaml/tree';
import { object } from './declarations';

export const configMap = (name: string, data: object) => object('v1', 'ConfigMap', name, { data });
export const from = (kind: string, name: string, more: object = {}) => ({ kind, name, ...more });
export const FROM_SECRET = { postBuild: { substituteFrom: [from('Secret', 'hidden')] } };

/** The objects that `render --deployment` prints. */
export async function printedObjects({ root }, name: string) {
  const { text } = await createService({ ...createHost(), workingFolder: root }).renderDeployment('.', name);
  return new DocumentCache().parseStream(text).flatMap(({ document }) => (document.root ? toData(document.root) : []));
}

/** The state of each Flux deployment, by name. */
export async function statesIn(files) {
  const { deployments } = await files.check();
  return Object.fromEntries(deployments.filter(({ tool }) => tool === 'flux').map(({ name, state }) => [name, state]));
}

/** The findings of the rules, without `not-checked`. */
export async function hazardsIn(files, selection = {}) {
  return (await files.findings(selection)).filter((finding) => !finding.includes('not-checked'));
}

export const VARIABLES = {
  V: 'Hello-world.tar.gz',
  L: 'abc',
  U: 'ABC',
  E: '',
  N: '2',
  P: '/a/b/c',
  S: 'a*b',
  W: 'é😀x',
};

/** What `flux envsubst` makes of a text with `VARIABLES`; undefined where it fails. */
export const EXPANSIONS = [
  ['$L ${L} $$L $${L} $$${L} $ a$ \\${L}', '$L abc $L ${L} $abc $ a$ \\abc'],
  ['[${X}${E}]', '[]'],
  ['${X:=d} ${E:-d} ${E=d} ${L:=d} ${X:+d} ${L:+d} ${X:?d} ${X}', 'd d d abc d abc d '],
  ['${X:=a${L}b} ${X:-${Y:-z}} ${X:=} ${X:=a$$b} ${X:={a}} ${X:==a}', 'aabcb z  a$$b {a} =a'],
  ['${#V} ${#W} ${#X}', '18 7 0'],
  ['${L^} ${L^^} ${U,} ${U,,} ${W^} ${L^,}', 'Abc ABC aBC abc É😀x abc'],
  ['${L:1} ${L:1:1} ${L:9} ${L:1:9} ${L:${N}} ${W:2:4} ${L:x} ${L: -1} ${L:${X:=-2}:1}', 'bc b  bc c 😀 abc abc b'],
  ['${V#*.} ${V##*.} ${V%.*} ${V%%.*} ${L#x} ${L#*} ${L##*}', 'tar.gz gz Hello-world.tar Hello-world abc bc '],
  ['${L#?} ${L#[a-c]} ${L#[^a]} ${L%[a-c]} ${L#[} ${S#a\\*} ${L#${L}}', 'bc bc abc abc abc b '],
  [
    '${P/\\//-} ${P//\\//-} ${L/#a/X} ${L/%c/X} ${L/b/} ${L/#a/} ${L/*/x} ${L/b/${U}} ${L/a/$$}',
    '-a/b/c -a-b-c Xbc abX ac abc abc aABCc $bc',
  ],
  ...[
    '${X-d}',
    '${}',
    '${ L}',
    '${L',
    '${a.b}',
    '${{ a }}',
    '${L/a}',
    '${L:}',
    '${L#}',
    '${L/a/b${L}}',
    '${L:=${a-b}}',
    '${#L:-a}',
  ].map((text) => [text, undefined]),
];
