{{- define "leasehold.selector" -}}
app.kubernetes.io/name: leasehold-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "leasehold.labels" -}}
{{ include "leasehold.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of an object beside the operator. Takes the root context and the name's suffix. */}}
{{- define "leasehold.metadata" -}}
{{- $root := first . -}}
name: {{ $root.Release.Name }}-{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "leasehold.labels" $root | nindent 2 }}
{{- end }}

{{/* One of our own images. Takes the root context and operator or sidecar. */}}
{{- define "leasehold.image" -}}
{{- $root := first . -}}
{{- $registry := $root.Values.registryOverride | default $root.Values.image.registry | trimSuffix "/" -}}
{{ $registry }}/leasehold-{{ last . }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}
{{- end }}

{{/* A backend's image. Takes the root context and the image's values. */}}
{{- define "leasehold.backendImage" -}}
{{- $image := last . -}}
{{ (first .).Values.registryOverride | default $image.registry | trimSuffix "/" }}/{{ $image.name }}:{{ $image.tag }}
{{- end }}

{{/* What the operator reads as its Installation. */}}
{{- define "leasehold.installation" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
namespaces: {{ toJson .Values.namespaces }}
longHold: {{ .Values.longHold | quote }}
sidecar: {{ toJson .Values.sidecar }}
images:
  sidecar: {{ include "leasehold.image" (list . "sidecar") | quote }}
  redis: {{ include "leasehold.backendImage" (list . .Values.backends.redis) | quote }}
  zookeeper: {{ include "leasehold.backendImage" (list . .Values.backends.zookeeper) | quote }}
  pullPolicy: {{ .Values.image.pullPolicy }}
  pullSecrets: {{ toJson .Values.imagePullSecrets }}
{{- end }}
