import { test } from 'vitest';
import { expectReport, REPORT_NAMES } from '../support/reports';

test.each(REPORT_NAMES.filter((name) => name.startsWith('kustomize-')))('the report %s is answered', expectReport);
