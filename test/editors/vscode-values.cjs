// Values files and deployments in VS Code. Each test starts from the committed workspace, with no settings.
/* eslint-disable @typescript-eslint/no-require-imports -- VS Code loads a suite as CommonJS. */
/* global require, module */
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { existsSync, mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { dirname } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { commands, env, languages, Selection, window, workspace } = require('vscode');
const { choose, codesOf, eventually, look, runAction, screen, show, uriOf } = require('./steps.cjs');

const [PROD, TEMPLATE] = ['chart/values-prod.yaml', 'chart/templates/deployment.yaml'];
const run = commands.executeCommand;
const git = (...args) => execFileSync('git', args, { cwd: uriOf('').fsPath });
const marksOf = (name) =>
  languages
    .getDiagnostics(uriOf(name))
    .flatMap(({ code, range }) => (code ? `${code.value}:${range.start.line + 1}` : []));
const previewText = () =>
  window.visibleTextEditors.find(({ document }) => document.uri.scheme === 'mergelint').document.getText();
const application = (name, valuesObject) =>
  `---\n${JSON.stringify({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name }, spec: { source: { path: 'chart', helm: { valuesObject } } } }, undefined, 1)}\n`;

function write(name, text) {
  mkdirSync(dirname(uriOf(name).fsPath), { recursive: true });
  writeFileSync(uriOf(name).fsPath, text);
}

async function replace(name, old, text) {
  const { editor, range } = await eventually(async () => {
    const place = await show(name, old);
    return place.document.getText().includes(old) ? place : assert.fail(`no "${old}" in ${name}`);
  });
  await editor.edit((edit) => edit.replace(range, text));
}

async function rename(name, word, newName) {
  const { uri, range } = await show(name, word);
  const edit = await run('vscode.executeDocumentRenameProvider', uri, range.start, newName);
  await workspace.applyEdit(edit);
  return edit.entries().map(([each]) => workspace.asRelativePath(each));
}

async function showHover({ editor, range }) {
  editor.selection = new Selection(range.start, range.start);
  await run('editor.action.showHover');
}

async function acceptNotice(text) {
  await eventually(() => assert.ok(screen().notices.some((notice) => notice.includes(text))));
  await run('notifications.focusToasts');
  await run('notification.acceptPrimaryAction');
}

async function reset() {
  for (const name of ['deploy', 'values', 'scope'])
    await workspace.getConfiguration('mergelint', uriOf('')).update(name, undefined, 3);
  await run('workbench.action.files.saveAll');
  await run('notifications.clearAll');
  git('checkout', '--quiet', '.');
  git('clean', '--quiet', '-fd', '--exclude', '.vscode');
  for (const name of [PROD, TEMPLATE, 'duplicate-env.yaml']) {
    await show(name, '');
    await run('workbench.action.files.revert');
  }
  await run('workbench.action.closeAllEditors');
  await eventually(() =>
    assert.deepEqual(
      [marksOf(PROD), marksOf(TEMPLATE), marksOf('duplicate-env.yaml')],
      [['duplicate-env:4'], [], ['duplicate-env:24']],
    ),
  );
}

const tests = {
  async 'the Deployments view has the tree, and a row leads to its declaration and its changes'() {
    write('argo.yaml', application('first', { logLevel: 'error' }));
    await show('argo.yaml', 'first');
    await eventually(() => assert.ok(screen().statusItems.includes('first')));
    await run('mergelint.revealDeployment');
    await eventually(() =>
      assert.match(screen().rows.join(), /first\s*checked,.*chart \(values-prod.yaml\)\s*1 warning, checked/),
    );
    await replace(PROD, 'north', 'south');
    const location = {
      uri: `${uriOf(PROD).with({ scheme: 'file', authority: '' })}`,
      range: { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } },
    };
    await run('mergelint.showDeploymentChanges', { id: `helm:${PROD}`, label: 'chart', location });
    await eventually(async () => {
      const { original, modified } = window.tabGroups.activeTabGroup.activeTab.input;
      const [before, after] = await Promise.all([original, modified].map((uri) => workspace.openTextDocument(uri)));
      assert.equal(before.getText().replace('north', 'south'), after.getText());
      assert.match(after.getText(), /south/);
    });
    await look('view');
    await run('mergelint.goToDeclaration', { location });
    assert.equal(workspace.asRelativePath(window.activeTextEditor.document.uri), PROD);
  },

  async "the user's value moves to the chart's own, which then has a hover, a definition and references"() {
    const place = await show(PROD, 'LOG_LEVEL');
    assert.match(languages.getDiagnostics(place.uri)[0].message, /from `logLevel`/);
    await showHover(place);
    await look('finding');
    await runAction(place, 'Move this value to `logLevel`');
    await eventually(() => assert.deepEqual(marksOf(PROD), ['deploy-diverges:4']));
    const moved = await show(PROD, 'logLevel');
    const { uri, range } = moved;
    const ask = (what) => run(`vscode.execute${what}Provider`, uri, range.start);
    assert.match(
      (await ask('Hover')).flatMap(({ contents }) => contents.map(({ value }) => value)).join(),
      /LOG_LEVEL[^]*Default: `"info"`/,
    );
    assert.match((await ask('Definition'))[0].uri.path, /chart\/values.yaml$/);
    assert.match((await ask('Reference'))[0].uri.path, /templates\/deployment.yaml$/);
    await showHover(moved);
    await look('moved');
  },

  async 'an unread value is renamed'() {
    await replace(PROD, 'extraEnv', 'extraEnvs');
    await eventually(() => assert.ok(marksOf(PROD).includes('unread-value:1')));
    await runAction(await show(PROD, 'extraEnvs'), 'Rename to `extraEnv`');
    await eventually(() => assert.deepEqual(marksOf(PROD), ['duplicate-env:4']));
  },

  async 'a removed repeat is shown in the values file, with only open files checked too'() {
    await workspace.getConfiguration('mergelint', uriOf('')).update('scope', 'openFiles', 3);
    await replace(PROD, '  - name: LOG_LEVEL\n    value: warn\n', '');
    await eventually(() => assert.deepEqual(marksOf(PROD), ['deploy-diverges:3']));
  },

  async 'with values picked, a rename reaches every deployment, and names what a shell reads'() {
    write('argo.yaml', application('first', { extraEnv: [{ name: 'OTHER', value: '$(MODE)' }] }));
    await replace(
      TEMPLATE,
      '          env:\n',
      '          args: [sh, -c, echo $MODE]\n          env:\n            - name: MODE\n',
    );
    await choose('mergelint.chooseValues', PROD);
    await eventually(() =>
      assert.ok(screen().statusItems.includes('values-prod.yaml') && screen().statusItems.includes('2 deployments')),
    );
    assert.deepEqual((await rename(TEMPLATE, 'MODE', 'LEVEL')).sort(), ['argo.yaml', TEMPLATE]);
    await acceptNotice('what a shell reads');
    await eventually(() => assert.match(screen().peeked.join(), /deployment.yaml/));
    await look('leftovers');
  },

  async 'a slip in a template is shown on its line'() {
    await replace(TEMPLATE, 'nindent', 'indent');
    await eventually(() => assert.deepEqual([marksOf(TEMPLATE), marksOf(PROD)], [['not-checked:27'], []]));
    await look('indent');
    await replace(TEMPLATE, 'indent', 'nindent');
    await replace(TEMPLATE, 'image: ', 'image: "');
    await eventually(() => assert.deepEqual(marksOf(TEMPLATE), ['not-checked:16']));
  },

  async 'a values file with no chart gets one, as a stack'() {
    write('env/deep/my-values.yaml', 'extraEnv:\n  - name: LOG_LEVEL\n');
    await show('env/deep/my-values.yaml', 'LOG_LEVEL');
    await eventually(() => assert.ok(screen().statusItems.includes('no chart')));
    await choose('mergelint.chooseValues', 'chart', () => look('choose-chart'));
    await eventually(() => assert.ok(marksOf('env/deep/my-values.yaml').includes('duplicate-env:2')));
    assert.match(readFileSync(uriOf('.mergelint.yaml').fsPath, 'utf8'), /chart: chart/);
  },

  async "the render of a finding is its own Application's, with a note from the schema"() {
    write('chart/values.schema.json', '{ "properties": { "port": { "maximum": 1000 } } }');
    write(
      'two.yaml',
      application('first', {}) + application('second', { extraEnv: [{ name: 'LOG_LEVEL', value: 'second' }] }),
    );
    await runAction(await show('two.yaml', 'LOG_LEVEL'), 'Show the rendered chart');
    await eventually(() =>
      assert.match(
        previewText(),
        /^# mergelint render --deployment \S+second\n# Helm refuses these values[^]*value: second/,
      ),
    );
    await look('render');
  },

  async "with values picked, a switch's saved values show the repeat, until the chart refuses them"() {
    await workspace.getConfiguration('mergelint', uriOf('')).update('values', { chart: [PROD] }, 3);
    await replace(
      TEMPLATE,
      '          env:\n',
      '          env:\n            - name: MODE\n            {{- if .Values.debug }}\n            - name: MODE\n            {{- end }}\n',
    );
    await runAction(await show(TEMPLATE, 'MODE'), 'Save these values');
    await run('workbench.action.files.saveAll');
    const saved = 'chart/ci/duplicate-mode-values.yaml';
    await eventually(() =>
      assert.ok(existsSync(uriOf(saved).fsPath) && codesOf(uriOf(TEMPLATE)).includes('duplicate-env')),
    );
    await replace(TEMPLATE, 'debug }}', 'debug }}{{ fail "not both" }}');
    await eventually(() => assert.match(languages.getDiagnostics(uriOf(saved))[0].message, /delete this file/));
  },

  async 'one fix removes all copies, and two fixes leave one notice with the command that holds'() {
    await replace(
      'duplicate-env.yaml',
      '          env:\n',
      '          env:\n            - name: MODE\n            - name: MODE\n            - name: MODE\n            - name: ZONE\n            - name: ZONE\n',
    );
    const { document } = await show('duplicate-env.yaml', 'MODE');
    await document.save();
    git(
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '--quiet',
      '--message',
      'Repeats',
      'duplicate-env.yaml',
    );
    await eventually(async () => {
      const { uri, range } = await show('duplicate-env.yaml', 'MODE');
      assert.match((await run('vscode.executeCodeActionProvider', uri, range))[0].title, /unsafe/);
    });
    for (const [key, title] of [
      ['MODE', 'Remove the 2 copies'],
      ['ZONE', 'Remove this copy'],
      ['LOG_LEVEL', 'Remove the earlier entry'],
    ]) {
      // VS Code hides notices that come faster than a person works.
      await sleep(1000);
      await runAction(await show('duplicate-env.yaml', key), title);
      await sleep(1000);
      await document.save();
    }
    await eventually(() => assert.equal(screen().notices.length, 1));
    await look('notice');
    await env.clipboard.writeText('');
    await acceptNotice('rollout command');
    await eventually(async () => assert.match(await env.clipboard.readText(), /^kubectl apply --server-side/));
  },
};

module.exports = Object.fromEntries(Object.entries(tests).map(([name, test]) => [name, () => reset().then(test)]));
