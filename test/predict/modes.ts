const mode = (tool, deployedWith, method, forceConflicts = false) => ({ tool, deployedWith, method, forceConflicts });

/** The pairs of commands in test/truth/cases, as the model is told of them. */
export const MODES = {
  apply: mode('kubectl', 'client-side', 'client-side'),
  'create-then-apply': mode('kubectl', 'create', 'client-side'),
  'server-side': mode('kubectl', 'server-side', 'server-side'),
  replace: mode('kubectl', 'create', 'replace'),
  helm3: mode('helm', 'client-side', 'client-side'),
  helm4: mode('helm', 'server-side', 'server-side'),
  'apply-then-server-side': mode('kubectl', 'client-side', 'server-side'),
  'apply-then-server-side-forced': mode('kubectl', 'client-side', 'server-side', true),
  'helm3-then-helm4': mode('helm', 'client-side', 'client-side'),
  'helm3-then-helm4-server-side': mode('helm', 'client-side', 'server-side'),
  'helm3-force': mode('helm', 'client-side', 'replace'),
};
