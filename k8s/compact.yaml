apiVersion: apps/v1
kind: Deployment
metadata:
  name: icepilot-compact
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: icepilot-compact
  template:
    metadata:
      labels:
        app.kubernetes.io/name: icepilot-compact
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 9999
        fsGroup: 9999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: compact
          image: icepilot
          command: [/opt/icepilot/icepilot]
          args: [compact, --config, /etc/icepilot/icepilot.yaml, --json, --alive-file, /tmp/alive, -Drewrite.parallelism=4, -Drewrite.memory=2GB]
          env:
            - name: ICEPILOT_JAVA_OPTS
              value: -Xmx4g
          envFrom:
            - secretRef:
                name: icepilot
          resources:
            requests:
              cpu: "4"
              memory: 8Gi
              ephemeral-storage: 100Gi
            limits:
              memory: 8Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          livenessProbe:
            exec:
              command: [sh, -c, find /tmp/alive -mmin -30 | grep -q .]
            initialDelaySeconds: 120
            periodSeconds: 60
          volumeMounts:
            - name: options
              mountPath: /etc/icepilot
              readOnly: true
            # A rewrite's sort spills here.
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: options
          configMap:
            name: icepilot
        - name: scratch
          emptyDir: {}
