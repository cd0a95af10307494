/** A Deployment whose container has these lines, from line 13 on. */
export function deployment(containerLines, name = 'api') {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  selector: { matchLabels: { app: ${name} } }
  template:
    metadata: { labels: { app: ${name} } }
    spec:
      containers:
        - name: app
          image: app:1
${containerLines.replace(/^/gm, '          ')}
`;
}

/** The finding is on line 16. */
export const DUPLICATE = deployment(`env:
  - name: MODE
    value: fast
  - name: MODE
    value: safe`);

export const CLEAN = deployment(`env:
  - name: MODE
    value: safe`);

export const SERVICE = `apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: { app: api }
  ports:
    - port: 80
      targetPort: http
`;

/** With values-prod.yaml, `LOG_LEVEL` is set on line 14 of the template and on line 2 of those values. */
export const CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'chart/values.yaml': 'logLevel: info\nportName: http\nextraEnv: []\n',
  'chart/values-prod.yaml': 'extraEnv:\n  - name: LOG_LEVEL\n    value: debug\n',
  'chart/templates/service.yaml': SERVICE,
  'chart/templates/deployment.yaml': deployment(`env:
  - name: LOG_LEVEL
    value: {{ .Values.logLevel }}
  {{- with .Values.extraEnv }}
  {{- toYaml . | nindent 12 }}
  {{- end }}
ports:
  - name: {{ .Values.portName }}
    containerPort: 8080`),
};
