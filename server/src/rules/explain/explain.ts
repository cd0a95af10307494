import { RULES } from '../registry';
import { RULE_CODES, type RuleCode } from '../../base/codes';
import { quoted } from '../../base/quote';
import { KNOWN_ERRORS } from './known-errors';

interface Explained {
  /** The likeliest first. Empty for a known message that no rule is about. */
  readonly codes: RuleCode[];
  readonly markdown: string;
}

/** A log can repeat one fault for many names. */
const MOST_MESSAGES = 10;

/** Explains a rule code, or a pasted error or warning of kubectl, Helm, kustomize, Argo CD or Flux. */
export function explain(text: string): Explained | undefined {
  const code = RULE_CODES.find((each) => each === text.trim().toLowerCase());
  if (code) return { codes: [code], markdown: ruleAsMarkdown(code) };
  const messages = [...recognise(text)].slice(0, MOST_MESSAGES);
  if (messages.length === 0) return undefined;
  const codes = [...new Set(messages.flatMap(([, own]) => own))];
  const parts = [
    '# What this means',
    ...messages.map(([meaning]) => meaning),
    ...(codes.length > 0 ? [NEXT_STEP, '## Rules', codes.map(ruleInBrief).join('\n')] : []),
  ];
  return { codes, markdown: `${parts.join('\n\n')}\n` };
}

const NEXT_STEP =
  '`mergelint check` finds the line to edit, also in a chart or an overlay. `mergelint predict OLD NEW` shows what ' +
  'a deploy will store, and names the command that gets it right.';

/** It is also the rule's page in the docs. */
export function ruleAsMarkdown(code: RuleCode): string {
  const { finds, severity, harm, remedy, example } = RULES[code].explanation;
  const parts = [
    `# ${code}`,
    finds,
    `Severity: ${severity}.`,
    ...(example === undefined ? [] : [`\`\`\`yaml\n${example}\n\`\`\``]),
    '## What goes wrong',
    harm,
    '## What to do',
    remedy,
  ];
  return `${parts.join('\n\n')}\n`;
}

export function rulesAsMarkdown(): string {
  return `# Rules\n\n${RULE_CODES.map(ruleInBrief).join('\n')}\n`;
}

/** What a rule finds, as one sentence. */
export function summaryOfRule(code: RuleCode): string {
  return RULES[code].explanation.finds;
}

function ruleInBrief(code: RuleCode): string {
  return `- \`${code}\`: ${summaryOfRule(code)}`;
}

/** The meaning of each known message in a text, with its rules. */
function recognise(pasted: string): Map<string, readonly RuleCode[]> {
  let text = pasted
    .replace(/\\[nt]/g, ' ')
    .replace(/["'`\u201C\u201D\\]/g, '')
    .replace(/[\s│]+/g, ' ')
    .trim();
  const found = new Map<string, readonly RuleCode[]>();
  for (const { pattern, codes, meaning } of KNOWN_ERRORS) {
    for (const [, ...names] of text.matchAll(pattern)) {
      found.set(meaning(...names.map((name) => (name ? quoted(name) : ''))), codes);
    }
    text = text.replace(pattern, '…');
  }
  return found;
}
