# A sample for ingress-nginx. An overlay patches in its own host: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - ingress.yaml
