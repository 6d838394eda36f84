# Two nodes on a database outside the cluster. Change the settings and the image, and make the
# Secret first: docs/containers.md has the steps.
apiVersion: v1
kind: ConfigMap
metadata:
  name: icelatch
data:
  ICELATCH_STORE_URL: postgresql://db.example.com:5432/metastore
  ICELATCH_STORE_USER: hive
  ICELATCH_STORE_PASSWORD_FILE: /etc/icelatch/secret/password
  ICELATCH_WAREHOUSE_ROOT: s3://lake/warehouse
  ICELATCH_S3_REGION: eu-west-1
  ICELATCH_SERVER_LISTEN: 0.0.0.0:9083
  ICELATCH_REST_LISTEN: 0.0.0.0:8181
  ICELATCH_HTTP_LISTEN: 0.0.0.0:9090
  ICELATCH_LOG_FORMAT: json
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: icelatch
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: icelatch}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: icelatch}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      # Services become variables. ICELATCH_PORT and its like are ignored, but none is of use.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # For the pause below, and then the calls in progress: a REST commit may wait 45 s for its turn.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: icelatch}
      containers:
        - name: icelatch
          image: registry.example.com/icelatch:0.2.0
          args: [serve]
          envFrom:
            - configMapRef: {name: icelatch}
            # AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, unless the pod has an identity.
            - secretRef: {name: icelatch-s3, optional: true}
          ports:
            - {name: thrift, containerPort: 9083}
            - {name: rest, containerPort: 8181}
            - {name: http, containerPort: 9090}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          # Not /readyz, since a restart does not bring a database back.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # New connections still arrive until every proxy has heard that the pod is going.
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            # Above limits.request-memory, limits.reply-memory and rest.metadata-memory together.
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secret, mountPath: /etc/icelatch/secret, readOnly: true}
      volumes:
        - name: secret
          secret: {secretName: icelatch, defaultMode: 288} # 0440
---
# The console and /metrics are left out: without a policy they are open to all who reach them.
apiVersion: v1
kind: Service
metadata:
  name: icelatch
spec:
  selector: {app.kubernetes.io/name: icelatch}
  ports:
    - {name: thrift, port: 9083, targetPort: thrift}
    - {name: rest, port: 8181, targetPort: rest}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: icelatch
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: icelatch}
