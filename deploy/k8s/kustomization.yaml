# `production` for a Secret that has no VIVAVOCE_MONITOR_KEY, so KEDA gets the admin key.
# docs/upgrades.md says how to move to `production` itself.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vivavoce
resources:
  - production
patches:
  - target: { kind: TriggerAuthentication }
    patch: |
      - { op: replace, path: /spec/secretTargetRef/0/key, value: VIVAVOCE_BOOTSTRAP_KEY }
