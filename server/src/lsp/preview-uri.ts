import { URI } from 'vscode-uri';
import { previewName, type PreviewRequest } from '../ide/preview/preview';
import { PREVIEW_SCHEME } from './protocol';

/** The URI says all that there is to know of a preview, so a tab outlives a restart. Its path names the tab. */
export function previewUri(request: PreviewRequest): string {
  const query = Buffer.from(JSON.stringify(request)).toString('base64url');
  return URI.from({ scheme: PREVIEW_SCHEME, path: `/${previewName(request)}`, query }).toString();
}

/** Undefined for any other URI. */
export function previewRequestOf(uri: string): PreviewRequest | undefined {
  const { scheme, query } = URI.parse(uri);
  if (scheme !== PREVIEW_SCHEME) return undefined;
  try {
    return JSON.parse(Buffer.from(query, 'base64url').toString()) as PreviewRequest;
  } catch {
    return undefined;
  }
}
