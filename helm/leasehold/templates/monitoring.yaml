{{- define "leasehold.monitoringMetadata" -}}
{{ include "leasehold.metadata" . }}
  {{- range $key, $value := (first .).Values.monitoring.labels }}
  {{ quote $key }}: {{ quote $value }}
  {{- end }}
{{- end -}}

{{- if .Values.monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "leasehold.monitoringMetadata" (list . "operator") | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "leasehold.selector" . | nindent 6 }}
  podMetricsEndpoints:
    # Keeps the namespace of each lock, where Prometheus would put the operator's.
    - {port: metrics, honorLabels: true}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "leasehold.monitoringMetadata" (list . "sidecars") | nindent 2 }}
spec:
  namespaceSelector:
    {{- if .Values.namespaces }}
    matchNames: {{ toJson .Values.namespaces }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchLabels:
      leasehold.dev/inject: "true"
  podMetricsEndpoints:
    - {port: leasehold, path: /q/metrics}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "leasehold.monitoringMetadata" (list . "alerts") | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "leasehold.monitoringMetadata" (list . "dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  leasehold.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
