import type { Adapter } from './adapter';
import { argocd } from './argocd/argocd';
import { flux } from './flux/flux';
import { helm } from './helm/helm';
import { helmfile } from './helmfile/helmfile';
import { kustomize } from './kustomize/kustomize';
import { skaffold } from './skaffold/skaffold';
import { terraform } from './terraform/terraform';

export const ADAPTERS: readonly Adapter[] = [helm, kustomize, helmfile, skaffold, terraform, argocd, flux];

export const DECLARING_KINDS = ADAPTERS.flatMap(({ declaringKinds = [] }) => declaringKinds);
export const LOOKED_UP_KINDS = ADAPTERS.flatMap(({ lookedUpKinds = [] }) => lookedUpKinds);
