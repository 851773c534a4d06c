{{- /* A template, because Helm never upgrades what is in crds/. Its annotation keeps it on uninstall. */ -}}
{{- if .Values.installCrd }}
{{ .Files.Get "files/crd.yaml" | fromYaml | toYaml }}
{{- end }}
