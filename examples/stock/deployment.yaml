# POST /PRODUCT sells one item, out of ten at first: 200 sold, 409 sold out, 503 try again.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: stock
spec:
  replicas: 3
  selector:
    matchLabels: {app: stock}
  template:
    metadata:
      labels:
        app: stock
        leasehold.dev/inject: "true"
      annotations:
        leasehold.dev/locks: stock
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: app
          image: docker.io/library/python:3.11-slim
          command: [python, -u, -c]
          args:
            - |
              import json, os, signal, sys
              from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
              from urllib.error import HTTPError
              from urllib.parse import quote
              from urllib.request import Request, urlopen

              def sidecar(method, path, body=None, headers={}):
                  try:
                      answer = urlopen(Request(os.environ["LEASEHOLD_URL"] + "/v1/" + path, body, headers, method=method))
                  except HTTPError as refusal:
                      answer = refusal
                  with answer:
                      return answer.status, answer.read()

              def sell(product):
                  key = "stock/" + quote(product, safe="")
                  status, body = sidecar("POST", f"locks/{key}?wait=20s")
                  if status != 201:
                      return 503
                  lease = json.loads(body)["lease"]
                  try:
                      status, body = sidecar("GET", f"values/{key}")
                      if status not in (200, 404):
                          return 503
                      left = int(body) if status == 200 else 10
                      if left == 0:
                          return 409
                      # The store refuses this write if the lease has been lost meanwhile.
                      status, _ = sidecar("PUT", f"values/{key}", b"%d" % (left - 1), {"Leasehold-Lease": lease})
                      return 200 if status < 300 else 503
                  finally:
                      sidecar("DELETE", f"leases/{lease}")

              class Orders(BaseHTTPRequestHandler):
                  def do_POST(self):
                      self.send_response(sell(self.path[1:]))
                      self.end_headers()

              signal.signal(signal.SIGTERM, lambda *_: sys.exit())
              ThreadingHTTPServer.request_queue_size = 128
              ThreadingHTTPServer(("", 8080), Orders).serve_forever()
          readinessProbe:
            tcpSocket: {port: 8080}
            periodSeconds: 2
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
