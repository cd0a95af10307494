import { LIMITS } from '../base/limits';
import type { Problem } from '../base/problem';
import type { HelmCache } from './cache';
import type { Chart } from './chart/load';
import { Interpreter, type Incident } from './engine/interpreter';
import { createReleaseObject } from './engine/release';
import { collectTemplates } from './engine/templates';
import { checkTextLength, grantSteps, isOverBudget, spendOnYaml } from './go/budget';
import { deepCopy } from './go/data';
import { Failure } from './go/failure';
import { Text, type Dict } from './go/value';
import { splitOutput, findOutputFault, inInstallOrder, isTestHook } from './manifests';
import { ProblemLog } from './problems';
import type { HelmRequest } from './request';
import type { RenderedDocument } from './trace/document';

/** After so many templates have run out of steps, the rest are left alone. */
const MOST_OVERRUNS = 3;

/** Runs every template of a chart with its coalesced values. Throws `Stop` in a strict render. */
export function executeTemplates(
  cache: HelmCache,
  chart: Chart,
  values: Dict,
  request: HelmRequest,
): { documents: RenderedDocument[]; problems: Problem[]; dependsOnUpgrade: boolean } {
  const interpreter = new Interpreter(cache, request.mode);
  const log = new ProblemLog(chart, request.mode);
  const release = createReleaseObject(request);
  // Templates may change their values, and the originals belong to the cache.
  const templates = collectTemplates(chart, deepCopy(values), request, release.fields, interpreter);
  const sound = templates.filter(({ name, text, origin }) => {
    const syntaxError = interpreter.add(name, text);
    if (syntaxError) log.addFailure(syntaxError, origin, false);
    return !syntaxError;
  });

  const documents: RenderedDocument[] = [];
  let [overruns, outputLength, dependsOnUpgrade] = [0, 0, false];
  for (const template of sound) {
    if (template.isPartial) continue;
    const [isNotes, earlierReads] = [template.name.endsWith('NOTES.txt'), release.upgradeReads()];
    const output = withinLimits(interpreter.render(template.name, template.context()), outputLength);
    dependsOnUpgrade ||= !isNotes && release.upgradeReads() > earlierReads;
    const assumptions = interpreter.assumptions.splice(0);
    for (const assumption of assumptions) log.addAssumption(assumption, template.origin);
    const hadStandIn = assumptions.some(({ failure }) => failure.kind === 'required');
    for (const incident of interpreter.skipped.splice(0)) log.addFailure(incident, template.origin, hadStandIn);
    if (output instanceof Text) {
      outputLength += output.value.length;
      for (const rendered of isNotes ? [] : splitOutput(cache.documents, template, output)) {
        const fault = findOutputFault(rendered.document);
        if (fault) log.addInvalidOutput(rendered.blameFault(fault.start), fault.message, template.origin, hadStandIn);
        else if (!request.skipsTests || !isTestHook(rendered)) documents.push(rendered);
      }
    } else {
      log.addFailure(output, template.origin, hadStandIn);
    }
    if (isOverBudget() && ++overruns >= MOST_OVERRUNS) break;
    if (isOverBudget()) grantSteps(LIMITS.renderSteps / MOST_OVERRUNS);
  }
  return { documents: inInstallOrder(documents), problems: log.all(), dependsOnUpgrade };
}

/** Parsing the output costs more than making it, so it is paid for first. */
function withinLimits(output: Text | Incident, earlierLength: number): Text | Incident {
  try {
    if (output instanceof Text) {
      checkTextLength(earlierLength + output.value.length);
      spendOnYaml(output.value);
    }
    return output;
  } catch (error) {
    if (error instanceof Failure) return { failure: error, site: undefined };
    throw error;
  }
}
