- id: mergelint
  name: mergelint
  description: Finds merge-key collisions in Kubernetes manifests, Helm charts and kustomize overlays.
  language: node
  entry: mergelint check --force-exclude
  files: (\.(k?yaml|yml|json|tpl|ya?ml\.gotmpl)|(^|/)Kustomization)$
  # One process sees all files, so that a chart is checked and reported once.
  require_serial: true
