/** Those of YAML and JSON, then those in which helmfile and Terraform declare releases. */
const EXTENSIONS = ['yaml', 'yml', 'kyaml', 'json', 'gotmpl', 'tf'];

/** What a walk of a repository lists. */
export const WALKED_GLOBS = [`**/*.{${EXTENSIONS.join(',')}}`, '**/Kustomization'];

const WALKED = new RegExp(`\\.(${EXTENSIONS.join('|')})$|(^|/)Kustomization$`);

export function isWalkedType(file: string): boolean {
  return WALKED.test(file);
}

/** Whether a walked file is in another language than YAML or JSON, which only its tool's adapter can read. */
export function isToolSource(file: string): boolean {
  return /\.(gotmpl|tf)$/.test(file);
}
