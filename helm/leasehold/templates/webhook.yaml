apiVersion: v1
kind: Service
metadata:
  {{- include "leasehold.metadata" (list . "webhook") | nindent 2 }}
spec:
  selector:
    {{- include "leasehold.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: webhook}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- include "leasehold.labels" . | nindent 4 }}
webhooks:
  - name: inject.leasehold.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    # A labelled pod must not start without its sidecar. No other pod is sent here.
    failurePolicy: Fail
    # The operator fills in caBundle, so that the chart renders the same every time.
    clientConfig:
      service:
        name: {{ .Release.Name }}-webhook
        namespace: {{ .Release.Namespace | quote }}
        path: /inject
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
    objectSelector:
      matchLabels:
        leasehold.dev/inject: "true"
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          {{- if .Values.namespaces }}
          operator: In
          values: {{ toJson .Values.namespaces }}
          {{- else }}
          operator: NotIn
          values: [kube-system, {{ .Release.Namespace | quote }}]
          {{- end }}
