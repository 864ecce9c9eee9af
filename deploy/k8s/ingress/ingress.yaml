# It lists what is public, so all else stays inside: the analyzers' /callback routes, which serve
# recordings and take results, and /metrics and the probes.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: orchestrator
  annotations:
    # The orchestrator limits each body itself, and streams uploads and server-sent events.
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    # `?wait=` holds a reply for up to an hour.
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3660"
    # The paths of review, upload and download links are their secrets.
    nginx.ingress.kubernetes.io/enable-access-log: "false"
spec:
  ingressClassName: nginx
  tls:
    - { hosts: [interviews.example.com], secretName: vivavoce-tls }
  rules:
    - host: interviews.example.com
      http:
        paths:
          - path: /api
            pathType: Prefix
            backend: &orchestrator
              service: { name: orchestrator, port: { name: http } }
          - { path: /analysis, pathType: Prefix, backend: *orchestrator }
          - { path: /review, pathType: Prefix, backend: *orchestrator }
          - { path: /uploads, pathType: Prefix, backend: *orchestrator }
          - { path: /downloads, pathType: Prefix, backend: *orchestrator }
          - { path: /dashboard, pathType: Prefix, backend: *orchestrator }
          - { path: /docs, pathType: Prefix, backend: *orchestrator }
          # Some releases of ingress-nginx refuse a dot in a path of another type.
          - { path: /openapi.json, pathType: ImplementationSpecific, backend: *orchestrator }
