import { entriesAsYaml, type PredictedObject, type PredictReport } from '../predict/predict';
import { counted, listed, printable, quoted } from '../../base/quote';
import type { Invocation } from '../invocation';
import { markedLines } from './diff';
import { asJson, rolloutAsJson, startAsJson } from './json';
import { headline, locationOf, rolloutAsText, styled } from './text';

/** The fields are a public contract: docs/command-line.md lists them. */
export function predictionAsJson(invocation: Invocation, { objects, notChecked }: PredictReport): string {
  return asJson({
    version: 1,
    objects: objects.map((object) => {
      const { resource, namespace, verdict, error, healsOnRepeat, lists, differences, deployedWith, rollout } = object;
      const deploy = { deploy: object.method, deployedWith, new: object.isNew, rollout: rolloutAsJson(rollout) };
      return { resource, namespace, verdict, error, healsOnRepeat, lists, differences, ...deploy };
    }),
    skipped: notChecked.flatMap(({ at, message, problem }) =>
      problem?.kind === 'assumed' ? [] : { ...startAsJson(invocation, at), reason: message, kind: problem?.kind },
    ),
  });
}

export function predictionAsText(invocation: Invocation, report: PredictReport): string {
  const unchecked = report.notChecked.map((finding) => `${headline(invocation, finding)}\n`).join('');
  return [
    ...report.objects.filter(({ verdict }) => verdict !== 'ok').map((object) => blockOf(invocation, object)),
    ...(unchecked ? [unchecked] : []),
    `${invocation.terminal.colors.bold(summaryOf(report))}\n`,
  ].join('\n');
}

function blockOf(invocation: Invocation, object: PredictedObject): string {
  const { colors } = invocation.terminal;
  const { resource, at, verdict, method, deployedWith, error, differences, healsOnRepeat, rollout } = object;
  const earlier = deployedWith === 'create' ? '`kubectl create`' : `a ${deployedWith} one`;
  const deploy = `A ${method} deploy${deployedWith === method || object.isNew ? '' : ` after ${earlier}`}`;
  const message =
    verdict === 'rejected'
      ? `${deploy} refuses ${quoted(resource)}: ${error}`
      : `${deploy} does not store ${quoted(resource)} as it is written. ` +
        (healsOnRepeat ? 'Only a second run puts it right.' : 'A second run does not put it right.');
  const label = (verdict === 'rejected' ? colors.red : colors.yellow)(`${verdict}:`);
  const lines = [
    `${colors.bold(`${locationOf(invocation, at)}: ${label}`)} ${styled(colors, message)}`,
    ...differences.flatMap(({ path, orderOnly, expected, actual }) => [
      colors.bold(`--- written  ${printable(path)}`),
      colors.bold(`+++ stored${orderOnly ? '   in another order' : ''}`),
      ...markedLines(colors, entriesAsYaml(expected), entriesAsYaml(actual)),
    ]),
  ];
  return `${lines.join('\n')}\n${rollout ? rolloutAsText(colors, rollout) : ''}`;
}

function summaryOf({ objects, departed, notChecked }: PredictReport): string {
  if (objects.length === 0) return 'Predicted nothing, since the input could not be read.';
  const count = (test: (object: PredictedObject) => boolean, words: string): string[] => {
    const { length } = objects.filter(test);
    return length > 0 ? [`${length} ${words}`] : [];
  };
  const verdicts = ['ok', 'diverged', 'rejected'].flatMap((word) => count(({ verdict }) => verdict === word, word));
  const unpaired = [
    ...count(({ isNew }) => isNew, 'only in AFTER'),
    ...(departed > 0 ? [`${departed} only in BEFORE`] : []),
  ];
  const skipped = notChecked.filter(({ problem }) => problem?.kind !== 'assumed').length;
  const methods = listed([...new Set(objects.map(({ method }) => method))]);
  return [
    `Predicted a ${methods} deploy of ${counted(objects.length, 'object')}: ${listed(verdicts)}.`,
    ...(unpaired.length > 0 ? [`Not paired: ${listed(unpaired)}.`] : []),
    ...(skipped > 0 ? [`Not checked: ${skipped} not available.`] : []),
  ].join(' ');
}
