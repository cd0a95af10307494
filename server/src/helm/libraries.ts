/* eslint-disable @typescript-eslint/no-require-imports -- a render is synchronous, so it cannot wait for `import()` */

// These take time to load, and many runs need none of them.

export function loadRe2(): typeof import('re2js') {
  return require('re2js');
}

export function loadTar(): typeof import('tar/parse') {
  return require('tar/parse');
}

export function loadToml(): typeof import('smol-toml') {
  return require('smol-toml');
}

export function loadJsonSchema(): typeof import('@cfworker/json-schema') {
  return require('@cfworker/json-schema');
}
