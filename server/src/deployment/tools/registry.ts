import type { Adapter } from './adapter';
import { argocd } from './argocd/application';
import { flux } from './flux/flux';
import { helm } from './helm/helm';
import { kustomize } from './kustomize/kustomize';

export const ADAPTERS: readonly Adapter[] = [helm, kustomize, argocd, flux];

export const DECLARING_KINDS = ADAPTERS.flatMap(({ declaringKinds = [] }) => declaringKinds);
export const LOOKED_UP_KINDS = ADAPTERS.flatMap(({ lookedUpKinds = [] }) => lookedUpKinds);
