// Runs in VS Code's extension host, on a committed copy of the examples. Each test goes on from the one before.
/* eslint-disable @typescript-eslint/no-require-imports -- VS Code loads a suite as CommonJS. */
/* global require, exports */
const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const { commands, env, languages, window, workspace } = require('vscode');
const { choose, codesOf, eventually, runAction, screen, serveExampleChart, show, uriOf } = require('./steps.cjs');
const valuesTests = require('./vscode-values.cjs');

const tests = {
  async 'a warning, also in a file that is not open'() {
    const { uri } = await show('duplicate-env.yaml', 'LOG_LEVEL');
    await eventually(() => assert.deepEqual(codesOf(uri), ['duplicate-env']));
    await eventually(() => assert.deepEqual(codesOf(uriOf('chart/values-prod.yaml')), ['duplicate-env']));
  },

  async 'a hover'() {
    const { uri, range } = await show('duplicate-env.yaml', 'LOG_LEVEL');
    const [{ contents }] = await commands.executeCommand('vscode.executeHoverProvider', uri, range.start);
    assert.match(contents[0].value, /Refuses the object/);
    assert.ok(!contents[0].isTrusted);
  },

  async 'a quick fix that leaves its invented name selected'() {
    const place = await show('duplicate-env.yaml', 'LOG_LEVEL');
    const before = place.document.getText();
    await runAction(place, 'Rename');
    assert.equal(place.document.getText(), before.replace(/LOG_LEVEL(?![^]*LOG_LEVEL)/, 'LOG_LEVEL_2'));
    await eventually(() => assert.equal(place.document.getText(place.editor.selection), 'LOG_LEVEL_2'));
    await commands.executeCommand('workbench.action.files.revert');
  },

  async 'a quick fix of a committed duplicate, its rollout command and the deploy preview'() {
    await runAction(await show('duplicate-env.yaml', 'LOG_LEVEL'), 'Remove the earlier entry');
    const place = await show('duplicate-env.yaml', 'LOG_LEVEL');
    await eventually(() => assert.deepEqual(codesOf(place.uri), ['deploy-diverges']));
    assert.match(languages.getDiagnostics(place.uri)[0].message, /Save the file/);
    await place.document.save();
    await runAction(place, 'Copy the rollout command');
    await eventually(async () => assert.match(await env.clipboard.readText(), /^kubectl apply --server-side/));

    await runAction(place, 'Compare what is written');
    await eventually(async () => {
      const { original, modified } = window.tabGroups.activeTabGroup.activeTab.input;
      const [written, stored] = await Promise.all([original, modified].map((uri) => workspace.openTextDocument(uri)));
      assert.match(written.getText(), /REGION[^]*LOG_LEVEL/);
      assert.match(stored.getText(), /REGION(?![^]*LOG_LEVEL)/);
    });
  },

  async 'a rename across files'() {
    const { document, uri, range } = await show('blog/deployment.yaml', 'http\n');
    const edit = await commands.executeCommand('vscode.executeDocumentRenameProvider', uri, range.start, 'web');
    assert.ok(await workspace.applyEdit(edit));
    assert.match(document.getText(), /name: web[^]*port: web/);
    assert.match((await workspace.openTextDocument(uriOf('blog/service.yaml'))).getText(), /targetPort: web/);
  },

  async 'the rendered preview, live and with findings and origins'() {
    const { editor, uri, range } = await show('chart/values-prod.yaml', 'north');
    await commands.executeCommand('mergelint.showRendered');
    const preview = await eventually(
      () => window.visibleTextEditors.find(({ viewColumn }) => viewColumn === 2).document,
    );
    await editor.edit((edit) => edit.replace(range, 'south'));
    await eventually(() => assert.match(preview.getText(), /value: south/));
    await eventually(() => assert.ok(codesOf(preview.uri).includes('duplicate-env')));
    const position = preview.positionAt(preview.getText().indexOf('south'));
    const [origin] = await commands.executeCommand('vscode.executeDefinitionProvider', preview.uri, position);
    assert.deepEqual([origin.uri.path, origin.range.start.line], [uri.path, range.start.line]);
  },

  async 'the status items show and change the deploy method and the values'() {
    const { uri } = await show('chart/values-prod.yaml', 'LOG_LEVEL');
    await eventually(() =>
      assert.deepEqual(screen().statusItems, ['2 sets of values', 'chart (values-prod.yaml)', 'mergelint: any deploy']),
    );
    await choose('mergelint.chooseDeployMethod', 'server-side');
    await eventually(() => assert.ok(screen().statusItems.includes('mergelint: server-side')));
    await eventually(() => assert.equal(languages.getDiagnostics(uri)[0].severity, 0));
    await choose('mergelint.chooseValues', 'Only the defaults');
    await eventually(() =>
      assert.deepEqual(screen().statusItems, ['chart (values-prod.yaml)', 'default values', 'mergelint: server-side']),
    );
  },

  async 'the status bar shows a baseline that does not resolve'() {
    const settings = workspace.getConfiguration('mergelint');
    await settings.update('baseline', 'absent');
    await eventually(() => assert.ok(screen().statusItems.includes('mergelint: server-side, no baseline')));
    await settings.update('baseline', undefined);
  },

  async 'a restart, and then a fix that adds a line'() {
    await commands.executeCommand('mergelint.restart');
    const { editor, document, range } = await show('blog/service.yaml', '    - port: 80\n');
    await editor.edit((edit) => edit.insert(range.start, '    - name: admin\n      port: 81\n'));
    await runAction(await show('blog/service.yaml', '80'), 'Name');
    assert.match(document.getText(), /81\n {4}- (name: \S+\n {6}port: 80|port: 80\n {6}name: \S+)\n {6}targetPort/);
  },

  async 'a remote chart is downloaded after one question, and its template opens read-only'() {
    const host = await serveExampleChart();
    await commands.executeCommand('workbench.action.files.saveAll');
    await commands.executeCommand('notifications.clearAll');
    const settings = workspace.getConfiguration('mergelint');
    await assert.rejects(settings.update('allowHosts', [host], false), /user settings/i);
    await settings.update('allowHosts', [host], true);
    const helm = { valuesObject: { extraEnv: [{ name: 'LOG_LEVEL', value: 'debug' }] } };
    const source = { repoURL: `http://${host}`, chart: 'example', targetRevision: '1.0.0', helm };
    const application = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: 'remote' } };
    writeFileSync(uriOf('remote.yaml').fsPath, JSON.stringify({ ...application, spec: { source } }, undefined, 2));
    const { uri } = await show('remote.yaml', 'LOG_LEVEL');
    await eventually(() => assert.ok(screen().notices.join().startsWith(`Download 1 chart from ${host}?`)));
    await commands.executeCommand('notifications.focusToasts');
    await commands.executeCommand('notification.acceptPrimaryAction');
    await eventually(() => assert.deepEqual(codesOf(uri), ['duplicate-env']));
    const { location } = languages.getDiagnostics(uri)[0].relatedInformation[0];
    assert.equal(location.uri.scheme, 'mergelint');
    assert.match((await workspace.openTextDocument(location.uri)).getText(location.range), /LOG_LEVEL/);
  },
};

exports.run = async () => {
  for (const [name, test] of Object.entries({ ...tests, ...valuesTests })) {
    await test();
    console.log(`VS Code: passed: ${name}`);
  }
};
