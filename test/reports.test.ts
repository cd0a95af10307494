import { test } from 'vitest';
import { expectReport, REPORT_NAMES } from './support/reports';

// Those that need kustomize are in test/lab.
test.each(REPORT_NAMES.filter((name) => !name.startsWith('kustomize-')))('the report %s is answered', expectReport);
