import {
  commands,
  env,
  languages,
  Uri,
  ViewColumn,
  window,
  workspace,
  type Diagnostic,
  type ExtensionContext,
  type LogOutputChannel,
} from 'vscode';
import {
  LanguageClient,
  TransportKind,
  type LanguageClientOptions,
  type Location,
  type Middleware,
} from 'vscode-languageclient/node';
import { Method, PREVIEW_SCHEME, type ClientExtensions, type Diff } from '../../server/src/lsp/protocol';
import { dropRepeatedSchemaErrors } from './yaml-extension';

const LANGUAGES = ['yaml', 'json', 'helm', 'helm-template', 'yaml-helm', 'kyaml'];

const documentSelector = [
  ...LANGUAGES.map((language) => ({ language })),
  // Other extensions give these files languages of their own.
  { scheme: 'file', pattern: '**/{*.yaml,*.yml,*.kyaml,*.gotmpl,Kustomization}' },
  { scheme: 'file', pattern: '**/templates/**/*.{tpl,txt}' },
  { scheme: PREVIEW_SCHEME },
];

const extensions: Required<ClientExtensions> = { statusChanged: true, copy: true, showDiff: true, showPlaces: true };

export function createClient(context: ExtensionContext, outputChannel: LogOutputChannel): LanguageClient {
  const server = { module: context.asAbsolutePath('dist/mergelint.js'), args: ['lsp'], transport: TransportKind.stdio };
  const options: LanguageClientOptions = {
    documentSelector,
    outputChannel,
    initializationOptions: () => ({ untrusted: !workspace.isTrusted }),
    middleware: {
      handleDiagnostics: createDiagnosticsHandler(context),
      window: {
        // The server shows only previews, and LSP cannot ask for the side.
        async showDocument({ uri, selection }) {
          const viewColumn = window.tabGroups.activeTabGroup.activeTab ? ViewColumn.Beside : ViewColumn.Active;
          const place = { ...AS_PREVIEW, viewColumn, selection: client.protocol2CodeConverter.asRange(selection) };
          await commands.executeCommand('vscode.open', Uri.parse(uri), place);
          return { success: true };
        },
      },
    },
  };
  const client: LanguageClient = new LanguageClient('mergelint', server, options);
  client.registerFeature({
    fillClientCapabilities: (capabilities) => (capabilities.experimental = { mergelint: extensions }),
    initialize: () => undefined,
    getState: () => ({ kind: 'static' }),
    clear: () => undefined,
  });
  client.onNotification(Method.copy, async ({ text }: { text: string }) => {
    await env.clipboard.writeText(text);
    window.setStatusBarMessage('$(check) Copied the rollout command', 4000);
  });
  client.onNotification(Method.showDiff, async ({ left, right, title }: Diff) => {
    await commands.executeCommand('vscode.diff', Uri.parse(left), Uri.parse(right), title, { preview: true });
  });
  client.onNotification(Method.showPlaces, async ({ locations }: { locations: Location[] }) => {
    const places = locations.map((each) => client.protocol2CodeConverter.asLocation(each));
    const [first] = places;
    if (first)
      await commands.executeCommand('editor.action.peekLocations', first.uri, first.range.start, places, 'peek');
  });
  return client;
}

/** The YAML extension may report before us or after us, so each change of a file's diagnostics is looked at. */
function createDiagnosticsHandler({ subscriptions }: ExtensionContext): Middleware['handleDiagnostics'] {
  const updates = new Map<string, () => void>();
  subscriptions.push(languages.onDidChangeDiagnostics(({ uris }) => uris.forEach((uri) => updates.get(`${uri}`)?.())));
  return (uri, diagnostics, next) => {
    const own = diagnostics.map(linkToRule);
    let shown: Diagnostic[] | undefined;
    const update = (): void => {
      const wanted = dropRepeatedSchemaErrors(own, languages.getDiagnostics(uri));
      // Showing them is a change too.
      if (shown?.length !== wanted.length || wanted.some((each, index) => each !== shown?.[index]))
        next(uri, (shown = wanted));
    };
    if (own.length > 0) updates.set(`${uri}`, update);
    else updates.delete(`${uri}`);
    update();
  };
}

const AS_PREVIEW = { preserveFocus: true, preview: true };

/** The rules' pages come with the extension, so a code links to a command and not to a site. */
function linkToRule(diagnostic: Diagnostic): Diagnostic {
  const { code } = diagnostic;
  if (typeof code !== 'string') return diagnostic;
  const target = Uri.from({ scheme: 'command', path: 'mergelint.explain', query: JSON.stringify([code]) });
  return Object.assign(diagnostic, { code: { value: code, target } });
}
