const indented = (text, width) => text.replace(/^\n|\n$/g, '').replace(/^(?=.)/gm, ' '.repeat(width));

/** A Deployment named `demo` with this pod spec, which starts on line 9. */
export function deployment(podSpec) {
  return `apiVersion: apps/v1
kind: Deployment
metadata: { name: demo }
spec:
  selector: { matchLabels: { app: demo } }
  template:
    metadata: { labels: { app: demo } }
    spec:
${indented(podSpec, 6)}
`;
}

/** A Deployment whose one container, `app`, has these fields, which start on line 12. */
export function container(fields) {
  return deployment(`containers:\n  - name: app\n    image: example.com/app:1\n${indented(fields, 4)}`);
}

/** A Service named `demo` with this spec, which starts on line 5. */
export function service(spec) {
  return `apiVersion: v1\nkind: Service\nmetadata: { name: demo }\nspec:\n${indented(spec, 2)}\n`;
}

/** The field `env`, from pairs such as `A=1`, with one line for each entry. */
export function env(...pairs) {
  const entries = pairs.map((pair) => pair.replace(/^(\w+)=(.*)/, '  - { name: $1, value: "$2" }'));
  return ['env:', ...entries].join('\n');
}

export const CHART = '-- Chart.yaml --\napiVersion: v2\nname: demo\nversion: 1.0.0\n';
