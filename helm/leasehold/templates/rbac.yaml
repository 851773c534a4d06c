{{- define "leasehold.binding" -}}
subjects:
  - kind: ServiceAccount
    name: {{ .root.Release.Name }}-operator
    namespace: {{ .root.Release.Namespace | quote }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: {{ .root.Release.Name }}-{{ .role }}
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "leasehold.metadata" (list . "operator") | nindent 2 }}
---
# What the operator does where there are locks. It deletes nothing itself, but some clusters ask for that verb of
# whoever changes an object's owners.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-locks
  labels:
    {{- include "leasehold.labels" . | nindent 4 }}
rules:
  - apiGroups: [leasehold.dev]
    resources: [distributedlocks]
    verbs: [list, watch, patch]
  - apiGroups: [leasehold.dev]
    resources: [distributedlocks/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets, services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch, create, patch, delete]
{{- range .Values.namespaces | default (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not . }}Cluster{{ end }}RoleBinding
metadata:
  name: {{ $.Release.Name }}-locks
  {{- with . }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "leasehold.labels" $ | nindent 4 }}
{{ include "leasehold.binding" (dict "root" $ "kind" "ClusterRole" "role" "locks") }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-webhook
  labels:
    {{- include "leasehold.labels" . | nindent 4 }}
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ .Release.Name }}]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name }}-webhook
  labels:
    {{- include "leasehold.labels" . | nindent 4 }}
{{ include "leasehold.binding" (dict "root" . "kind" "ClusterRole" "role" "webhook") }}
---
# The election and the webhook's certificate. RBAC cannot limit create by name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "leasehold.metadata" (list . "operator") | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ .Release.Name }}]
    verbs: [get, update, patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ .Release.Name }}-webhook]
    verbs: [get, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "leasehold.metadata" (list . "operator") | nindent 2 }}
{{ include "leasehold.binding" (dict "root" . "kind" "Role" "role" "operator") }}
{{- range $role, $verbs := dict "view" "get, list, watch" "edit" "create, update, patch, delete, deletecollection" }}
---
# Lets those who may {{ $role }} a namespace do the same to its locks.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $.Release.Name }}-{{ $role }}
  labels:
    {{- include "leasehold.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  - apiGroups: [leasehold.dev]
    resources: [distributedlocks]
    verbs: [{{ $verbs }}]
{{- end }}
