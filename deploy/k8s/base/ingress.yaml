# Written by "npm run docs", from tools/k8s. Change it in an overlay.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: weir
  labels:
    app.kubernetes.io/name: weir
  annotations:
    nginx.ingress.kubernetes.io/enable-access-log: 'false'
    nginx.ingress.kubernetes.io/proxy-body-size: 128m
    nginx.ingress.kubernetes.io/proxy-request-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-read-timeout: '3600'
    nginx.ingress.kubernetes.io/proxy-send-timeout: '3600'
spec:
  rules:
    - host: weir.invalid
      http:
        paths:
          - path: /v1/workspaces
            pathType: Prefix
            backend:
              service:
                name: weir-policy
                port:
                  name: http
          - path: /v1/vault
            pathType: Prefix
            backend:
              service:
                name: weir-vault
                port:
                  name: http
          - path: /v1/tokens
            pathType: Prefix
            backend:
              service:
                name: weir-policy
                port:
                  name: http
          - path: /v1/status
            pathType: Prefix
            backend:
              service:
                name: weir-exporter
                port:
                  name: http
          - path: /v1/sinks
            pathType: Prefix
            backend:
              service:
                name: weir-exporter
                port:
                  name: http
          - path: /v1/sign-ins
            pathType: Prefix
            backend:
              service:
                name: weir-policy
                port:
                  name: http
          - path: /v1/safeguards
            pathType: Prefix
            backend:
              service:
                name: weir-policy
                port:
                  name: http
          - path: /v1/restore
            pathType: Prefix
            backend:
              service:
                name: weir-exporter
                port:
                  name: http
          - path: /v1/receipts
            pathType: Prefix
            backend:
              service:
                name: weir-exporter
                port:
                  name: http
          - path: /v1/proxy
            pathType: Prefix
            backend:
              service:
                name: weir-vault
                port:
                  name: http
          - path: /v1/policy
            pathType: Prefix
            backend:
              service:
                name: weir-policy
                port:
                  name: http
          - path: /v1/exports
            pathType: Prefix
            backend:
              service:
                name: weir-exporter
                port:
                  name: http
          - path: /v1/erasures
            pathType: Prefix
            backend:
              service:
                name: weir-policy
                port:
                  name: http
          - path: /v1/deliveries
            pathType: Prefix
            backend:
              service:
                name: weir-exporter
                port:
                  name: http
          - path: /v1/credentials
            pathType: Prefix
            backend:
              service:
                name: weir-vault
                port:
                  name: http
          - path: /v1/controls
            pathType: Prefix
            backend:
              service:
                name: weir-policy
                port:
                  name: http
          - path: /v1/audit
            pathType: Prefix
            backend:
              service:
                name: weir-policy
                port:
                  name: http
          - path: /v1
            pathType: Prefix
            backend:
              service:
                name: weir-capture
                port:
                  name: http
          - path: /assets
            pathType: Prefix
            backend:
              service:
                name: weir-capture
                port:
                  name: http
          - path: /openapi.json
            pathType: ImplementationSpecific
            backend:
              service:
                name: weir-capture
                port:
                  name: http
          - path: /readyz
            pathType: Exact
            backend:
              service:
                name: weir-capture
                port:
                  name: http
          - path: /healthz
            pathType: Exact
            backend:
              service:
                name: weir-capture
                port:
                  name: http
          - path: /
            pathType: Exact
            backend:
              service:
                name: weir-capture
                port:
                  name: http
