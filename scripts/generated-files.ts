import { toJsonSchema } from '@valibot/to-json-schema';
import { RULES } from '../server/src/rules/registry';
import { ruleAsMarkdown } from '../server/src/rules/explain/explain';
import { RULE_CODES } from '../server/src/base/codes';
import { settingsSchema } from '../server/src/settings/schema';

const NOTICE = '<!-- Written by scripts/generate-docs.ts from server/src/rules. Edit the rule, not this page. -->';

/** The text of each generated file, by its path in the project. */
export function generatedFiles(): Map<string, string> {
  return new Map([
    ['docs/rules/README.md', `${NOTICE}\n\n${overview()}`],
    ...RULE_CODES.map((code) => [`docs/rules/${code}.md`, `${NOTICE}\n\n${ruleAsMarkdown(code)}`] as const),
    ['schemas/mergelint.schema.json', `${JSON.stringify(jsonSchema(), undefined, 2)}\n`],
  ]);
}

function overview(): string {
  const rows = RULE_CODES.map((code) => {
    const { finds, severity } = RULES[code].explanation;
    return `| [\`${code}\`](${code}.md) | ${finds} | ${severity} |\n`;
  });
  return `# Rules

Severity follows consequence. With no \`deploy\` setting, a finding is an **error** if every deploy method refuses the
object, a **warning** if some method refuses it or drops data, and **info** if it is valid and needed as written. With
the setting, the message and the severity are for that method alone. \`mergelint explain CODE\` prints a rule's page.

| Code | Finds | Severity |
|---|---|---|
${rows.join('')}`;
}

function jsonSchema(): object {
  const { $schema, ...schema } = toJsonSchema(settingsSchema);
  return { $schema, title: 'mergelint settings', ...schema };
}
