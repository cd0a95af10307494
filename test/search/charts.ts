/** Charts for the search, each with what it must find: `template:line key arguments`. Real Helm confirms them too. */

export function chart(templates: Record<string, string>, values = '', more = {}) {
  const inFolder = Object.entries(templates).map(([name, text]) => [`templates/${name}`, text]);
  return {
    'Chart.yaml': 'apiVersion: v2\nname: demo\nversion: 1.0.0\n',
    'values.yaml': values,
    ...Object.fromEntries(inFolder),
    ...more,
  };
}

/** The first of these lines of its container is line 7. */
export function pod(container: string): string {
  const head = 'apiVersion: v1\nkind: Pod\nmetadata: { name: app }\nspec:\n  containers:\n  - name: app\n';
  return `${head}${container.replace(/^/gm, '    ')}\n`;
}

export function guarded(open: string, lines = '- name: MODE'): string {
  return `{{- ${open} }}\n${lines}\n{{- end }}`;
}

/** `MODE` on lines 9 and 12. */
export function twoGuards(first: string, second: string, after = ''): string {
  return pod(`env:\n${guarded(first)}\n${guarded(second)}\n${after}`);
}

export const TWO_SWITCHES = chart({ 'pod.yaml': twoGuards('if .Values.a', 'if .Values.b') }, 'a: false\nb: false\n');

const withA = (second: string, values: string, helpers = '') =>
  chart({ 'pod.yaml': twoGuards('if .Values.a', second), '_helpers.tpl': helpers }, `a: false\n${values}`);

const needing = (after: string, values = '', more = {}) =>
  chart({ 'pod.yaml': twoGuards('if .Values.a', 'if .Values.b', after) }, `a: false\nb: false\n${values}`, more);

const mode = (set: string) => [`pod.yaml:12 MODE ${set}`];

const service = (ports: string) =>
  `apiVersion: v1\nkind: Service\nmetadata: { name: app }\nspec:\n  ports:\n${ports}\n`;

export const FOUND: Record<string, [files: Record<string, string>, findings: string[]]> = {
  'two switches': [TWO_SWITCHES, mode('a=true b=true')],
  'a switch that is absent': [withA('if .Values.b', ''), mode('a=true b=true')],
  'a switch that is on already': [withA('if .Values.b', 'b: true'), mode('a=true')],
  not: [withA('if not .Values.b', 'b: true'), mode('a=true b=false')],
  and: [withA('if and .Values.b .Values.c.d', 'b: false\nc: { d: false }'), mode('a=true b=true c.d=true')],
  'or, where one switch serves both guards': [withA('if or .Values.b .Values.a', 'b: false'), mode('a=true')],
  eq: [withA('if eq .Values.b "ha"', 'b: single'), mode('a=true b=ha')],
  'eq after default and lower': [withA('if eq (.Values.b | default "x" | lower) "ha"', ''), mode('a=true b=ha')],
  'ne, with a mode that the chart knows': [
    withA('if and (ne .Values.b "off") (or (eq .Values.b "on") true)', 'b: "off"'),
    mode('a=true b=on'),
  ],
  'an empty string': [withA('with .Values.b', 'b: ""'), mode('a=true b=my-b')],
  'a string that must be empty': [withA('if empty .Values.b', 'b: x'), mode('a=true b=')],
  'a default that must go': [withA('if not .Values.b', 'b: [x]'), mode('a=true b=null')],
  'an empty list': [withA('range .Values.flags', 'flags: []'), mode('a=true flags[0]=my-flags')],
  'a length': [withA('if gt (len .Values.flags) 0', 'flags: []'), mode('a=true flags[0]=my-flags')],
  'an empty map': [withA('if .Values.b', 'b: {}'), mode('a=true b.my-b=example')],
  has: [withA('if has "x" .Values.b', 'b: []'), mode('a=true b[0]=x')],
  hasKey: [withA('if hasKey .Values.b "c"', 'b: {}'), mode('a=true b.c=true')],
  'a number': [withA('if gt (int .Values.b) 2', 'b: 1'), mode('a=true b=3')],
  'a version': [withA('if semverCompare "<2.5" .Values.b', 'b: 3.0.0'), mode('a=true b=2.4.0')],
  'dots and commas': [withA('if eq (index .Values.b "c.d/e") "x,y z"', 'b: {}'), mode('a=true b.c\\.d/e=x\\,y z')],
  'two guards on one text': [
    chart({ 'pod.yaml': twoGuards('if .Values.b', 'if eq .Values.b "ha"') }, 'b: ""'),
    mode('b=ha'),
  ],
  'a variable': [
    withA('$on := false }}{{ if .Values.b }}{{ $on = true }}{{ end }}{{ if $on', 'b: false'),
    mode('a=true b=true'),
  ],
  'a helper that returns text': [
    withA(
      'if include "on" (dict "part" .Values.b)',
      'b: { c: false }',
      '{{ define "on" }}{{ if .part.c }}true{{ end }}{{ end }}',
    ),
    mode('a=true b.c=true'),
  ],
  'a helper that writes into its dot': [
    withA(
      'template "mode" . }}{{ if eq .mode "ha"',
      'b: false',
      '{{ define "mode" }}{{ $_ := set . "mode" "dev" }}{{ if .Values.b }}{{ $_ := set . "mode" "ha" }}{{ end }}{{ end }}',
    ),
    mode('a=true b=true'),
  ],
  'an else chain in a template that is off': [
    chart(
      {
        'pod.yaml': `{{ if .Values.enabled }}${twoGuards('if .Values.a', 'if .Values.b }}{{ else if .Values.c')}{{ end }}`,
      },
      'enabled: false\na: false\nb: true\nc: false',
    ),
    mode('enabled=true a=true b=false c=true'),
  ],
  'an entry in a helper': [
    chart(
      {
        'pod.yaml': pod('env:\n- name: MODE\n{{- include "env" . | nindent 4 }}'),
        '_helpers.tpl': `{{ define "env" }}\n${guarded('if .Values.a')}{{ end }}`,
      },
      'a: false',
    ),
    ['_helpers.tpl:3 MODE a=true'],
  ],
  'an entry among the defaults': [
    chart(
      { 'pod.yaml': pod(`env:\n${guarded('if .Values.a')}\n{{- toYaml .Values.env | nindent 4 }}`) },
      'a: false\nenv: [name: MODE]',
    ),
    ['pod.yaml:11 MODE a=true'],
  ],
  'one list printed twice': [
    chart(
      {
        'pod.yaml': pod(
          `env:\n${guarded('with .Values.env', '{{- toYaml . | nindent 4 }}')}\n${guarded('with .Values.env', '{{- toYaml . | nindent 4 }}')}`,
        ),
      },
      'env: []',
    ),
    ['pod.yaml:12 my-env env[0].name=my-env'],
  ],
  'an entry in flow style': [
    chart({ 'pod.yaml': pod(`env:\n- name: MODE\n${guarded('if .Values.a', '- { name: MODE, value: x }')}`) }),
    ['pod.yaml:10 MODE a=true'],
  ],
  'a list that is built with append': [
    chart({
      'pod.yaml': pod(
        `{{- $env := list }}\n${['a', 'b'].map((name) => guarded(`if .Values.${name}`, '{{- $env = append $env (dict "name" "MODE") }}')).join('\n')}\nenv: {{- toYaml $env | nindent 6 }}`,
      ),
    }),
    mode('a=true b=true'),
  ],
  'a condition in a value that is given to tpl': [
    chart(
      { 'pod.yaml': pod('env:\n- name: MODE\n{{- tpl .Values.env . | nindent 4 }}') },
      'env: "{{ if .Values.a }}- name: MODE{{ end }}"',
    ),
    ['pod.yaml:9 MODE a=true'],
  ],
  'a container that is named like an init container': [
    chart({ 'pod.yaml': `${pod('image: app')}${guarded('if .Values.a', '  initContainers:\n  - name: app')}` }),
    ['pod.yaml:10 app a=true'],
  ],
  'one port in two containers': [
    chart({
      'pod.yaml':
        pod('ports:\n- containerPort: 80') +
        guarded('if .Values.a', '  - name: proxy\n    ports:\n    - containerPort: 80'),
    }),
    ['pod.yaml:12 80 a=true'],
  ],
  'a helper that passes through fromYaml': [
    chart({
      'pod.yaml': '{{ include "pod" . | fromYaml | toYaml }}',
      '_pod.tpl': `{{ define "pod" }}${twoGuards('if .Values.a', 'if .Values.b')}{{ end }}`,
    }),
    ['_pod.tpl:12 MODE a=true b=true'],
  ],
  'a helper that two templates include, of which the first is off': [
    chart({
      'a.yaml': '{{ if .Values.other }}{{ include "pod" . }}{{ end }}',
      'b.yaml': '{{ include "pod" . }}',
      '_pod.tpl': `{{ define "pod" }}${twoGuards('if .Values.a', 'if .Values.b')}{{ end }}`,
    }),
    ['_pod.tpl:12 MODE a=true b=true'],
  ],
  'a mapping key': [
    chart(
      { 'pod.yaml': pod(`env: []\n${guarded('with .Values.extraEnv', 'env: {{ toYaml . | nindent 6 }}')}`) },
      'extraEnv: []',
    ),
    ['pod.yaml:9 env extraEnv[0].name=my-extraenv'],
  ],
  'a field that is printed on its own and with its map': [
    chart(
      {
        'pod.yaml': pod(
          `${guarded('with .Values.c.image', 'image: {{ . }}')}\n${guarded('with .Values.c', '{{- toYaml . | nindent 4 }}')}`,
        ),
      },
      'c: {}',
    ),
    ['pod.yaml:11 image c.image=my-c-image'],
  ],
  'a mount path': [
    chart({
      'pod.yaml': pod(
        `volumeMounts:\n- name: a\n  mountPath: /data\n${guarded('if .Values.a', '- name: b\n  mountPath: /data')}`,
      ),
    }),
    ['pod.yaml:12 /data a=true'],
  ],
  'two ports with one default': [
    chart(
      {
        'pod.yaml': pod(
          `ports:\n- containerPort: {{ .Values.http }}\n${guarded('if .Values.a', '- containerPort: {{ .Values.metrics }}')}`,
        ),
      },
      'http: 80\nmetrics: 80',
    ),
    ['pod.yaml:10 80 a=true'],
  ],
  'a port name that a switch picks': [
    chart({
      'service.yaml': service(
        '  - name: https\n    port: 443\n  - name: {{ if .Values.tls }}https{{ else }}http{{ end }}\n    port: 80',
      ),
    }),
    ['service.yaml:8 https tls=true'],
  ],
  'a value that a switch requires': [
    needing(guarded('if .Values.b', '{{- $_ := required "Name a secret" .Values.secret }}'), 'secret: ""'),
    mode('a=true b=true secret=my-secret'),
  ],
  'a refusal that one more switch lifts': [
    needing(guarded('if and .Values.b (not .Values.c)', '{{- fail "b needs c" }}'), 'c: false'),
    mode('a=true b=true c=true'),
  ],
  'a schema that refuses the first guess': [
    {
      ...withA('if or .Values.b .Values.c', 'b: false\nc: false'),
      'values.schema.json': '{ "properties": { "b": { "const": false } } }',
    },
    mode('a=true c=true'),
  ],
};

export const NOT_FOUND: Record<string, Record<string, string>> = {
  'a switch and its opposite': withA('if not .Values.a', ''),
  'two modes': chart({ 'pod.yaml': twoGuards('if eq .Values.a "x"', 'if eq .Values.a "y"') }, 'a: x'),
  'a mode that the chart does not know': chart(
    { 'pod.yaml': twoGuards('if ne .Values.a "x"', 'if ne .Values.a "y"') },
    'a: x',
  ),
  'values at which the chart fails': needing(guarded('if and .Values.a .Values.b', '{{- fail "Choose one" }}')),
  'values at which its notes fail': needing('', '', {
    'templates/NOTES.txt': guarded('if .Values.b', '{{ fail "No" }}'),
  }),
  'values that the schema refuses': needing('', '', {
    'values.schema.json': '{ "properties": { "b": { "const": false } } }',
  }),
  'one name in two containers': chart({
    'pod.yaml': `${pod(`env:\n${guarded('if .Values.a')}`)}  - name: other\n    env:\n    - name: MODE\n`,
  }),
  'TCP and UDP': chart({
    'service.yaml': service(
      `  - name: tcp\n    port: 53\n${guarded('if .Values.a', '  - name: udp\n    port: 53\n    protocol: UDP')}`,
    ),
  }),
  'two names that the search would make up': chart(
    {
      'pod.yaml': pod(
        `env:\n${['a', 'b'].map((name) => guarded(`range .Values.${name}.x.env`, '- name: {{ .name }}')).join('\n')}`,
      ),
    },
    'a: { x: { env: [] } }\nb: { x: { env: [] } }',
  ),
  'two names that are unset': chart(
    {
      'pod.yaml': pod(
        `env:\n${['a', 'b'].map((name) => guarded(`if .Values.${name}.on`, `- name: X{{ .Values.${name}.id }}`)).join('\n')}`,
      ),
    },
    'a: {}\nb: {}',
  ),
  'the text of a block scalar': chart({
    'pod.yaml': pod(`args:\n- |\n  key: 1\n${guarded('if .Values.a', '  key: 2')}`),
  }),
  'a vendored chart': chart(
    {},
    '',
    Object.fromEntries(Object.entries(TWO_SWITCHES).map(([name, text]) => [`charts/demo/${name}`, text])),
  ),
};
