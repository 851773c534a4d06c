# The application has no lock code and no timer: only a handler, on loopback.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nightly-report
spec:
  replicas: 2
  selector:
    matchLabels: {app: nightly-report}
  template:
    metadata:
      labels:
        app: nightly-report
        leasehold.dev/inject: "true"
      annotations:
        leasehold.dev/locks: nightly-report
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: app
          image: docker.io/library/python:3.11-slim
          command: [python, -u, -c]
          args:
            - |
              import signal, sys
              from http.server import BaseHTTPRequestHandler, HTTPServer

              class Jobs(BaseHTTPRequestHandler):
                  def do_POST(self):
                      print("writing the report due at", self.headers["Leasehold-Tick"])
                      # Answer when the work is done: the lock is held until then.
                      self.send_response(204)
                      self.end_headers()

              signal.signal(signal.SIGTERM, lambda *_: sys.exit())
              HTTPServer(("127.0.0.1", 8080), Jobs).serve_forever()
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
