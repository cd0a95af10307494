import { test } from 'vitest';
import { compareWithArgo } from '../support/argocd';
import { ARGO_CASES } from '../support/argocd-cases';

test.each(Object.keys(ARGO_CASES).filter((name) => !name.startsWith('kustomize')))('as Argo CD: %s', compareWithArgo);
