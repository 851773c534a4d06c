apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "leasehold.metadata" (list . "operator") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "leasehold.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "leasehold.labels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ .Release.Name }}-operator
      enableServiceLinks: false
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field, $value := pick .Values "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- if $value }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      {{- if not .Values.affinity }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "leasehold.selector" . | nindent 20 }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "leasehold.image" (list . "operator") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            - name: LEASEHOLD_POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: LEASEHOLD_LOG_LEVEL
              value: {{ .Values.logLevel }}
            - name: LEASEHOLD_LOG_FORMAT
              value: {{ .Values.logFormat }}
            - name: LEASEHOLD_INSTALLATION
              value: {{ include "leasehold.installation" . | fromYaml | toJson | quote }}
          ports:
            - {name: webhook, containerPort: 8443}
            - {name: metrics, containerPort: 8080}
          startupProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "leasehold.metadata" (list . "operator") | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "leasehold.selector" . | nindent 6 }}
{{- end }}
