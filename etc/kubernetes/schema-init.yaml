# Makes Hive's tables, with the settings of icelatch.yaml. Only a new database needs it.
apiVersion: batch/v1
kind: Job
metadata:
  name: icelatch-schema-init
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: icelatch
          image: registry.example.com/icelatch:0.2.0
          args: [schema, init]
          envFrom:
            - configMapRef: {name: icelatch}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secret, mountPath: /etc/icelatch/secret, readOnly: true}
      volumes:
        - name: secret
          secret: {secretName: icelatch, defaultMode: 288} # 0440
