import { resolve } from 'pathe';
import type { HelmRequest } from '../../server/src/helm/render';

const FOLDER = resolve(import.meta.dirname, '../fixtures/charts');
const SET =
  'env[1].name=A\\,B,limits.cpu=2,list={1,x,null},primary.service.port=007,a\\.b=TRUE,grid[0][1]=,limits.memory=null';

/** Renders of the fixture charts. The lab tests hold each `recording` to what Helm 4 prints. */
export const RECORDED = [
  { name: 'expressions', chart: 'expressions', values: [] },
  { name: 'umbrella', chart: 'umbrella', values: [] },
  {
    name: 'umbrella-all',
    chart: 'umbrella',
    values: [{ kind: 'file', file: `${FOLDER}/umbrella/ci/all-values.yaml` }],
  },
  {
    name: 'umbrella-set',
    chart: 'umbrella',
    values: [
      { kind: 'set', argument: SET },
      { kind: 'set', argument: 'text=1', isString: true },
    ],
  },
].map(({ name, chart, values }) => ({
  name,
  recording: `${FOLDER}/${name}.rendered.yaml`,
  request: { chart: `${FOLDER}/${chart}`, values, mode: 'strict', kubeVersion: '1.34.0' } as HelmRequest,
}));

/** Templates that Helm refuses with these values. */
export const REFUSED_VALUES = 'port: 80\nname: api\nlist: [null]\n';
export const REFUSED = [
  '{{ .Values.absent.field }}',
  '{{ .Values.name.field }}',
  '{{ range .Values.list }}{{ .field }}{{ end }}',
  '{{ range .Values.name }}{{ end }}',
  '{{ if eq .Values.port 80 }}{{ end }}',
  '{{ if lt .Values.absent 1 }}{{ end }}',
  '# {{ upper .Values.port }}',
  '# {{ .Values.absent | upper }}',
  '# {{ hasKey .Values.absent "a" }}',
  '# {{ until (add 1 1) }}',
  '# {{ len .Values.absent }}',
  '# {{ index .Values.list 1 }}',
  '# {{ index .Values "absent" "field" }}',
  '# {{ append .Values.absent 1 }}',
  '# {{ div 1 0 }}',
  '# {{ trim }}',
  '# {{ "a" | .Values.name }}',
  '# {{ semverCompare "soon" "1.0.0" }}',
  '# {{ regexFind "(?=a)" "a" }}',
  '# {{ include "absent" . }}',
  '# {{ tpl "{{" . }}',
  '# {{ required "needed" "" }}',
  '{{ fail "no" }}',
  '{{ if false }}{{ env "HOME" }}{{ end }}',
  '{{ if false }}{{ $undeclared }}{{ end }}',
  '{{ if true }}',
  '{{ end }}',
  '{{ break }}',
  '{{ /* comment */ }}',
  '# {{ "\\q" }}',
  '# {{ .Values.my-name }}',
  '{{ define "a" }}1{{ end }}{{ define "a" }}2{{ end }}',
  'text',
  'metadata: [1]',
  'a: b: c',
];
