apiVersion: apps/v1
kind: Deployment
metadata:
  name: icepilot-dashboard
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: icepilot-dashboard
  template:
    metadata:
      labels:
        app.kubernetes.io/name: icepilot-dashboard
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 9999
        fsGroup: 9999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: dashboard
          image: icepilot
          command: [/opt/icepilot/icepilot]
          args: [dashboard, --config, /etc/icepilot/icepilot.yaml, --port, "8080", -Ddashboard.host=0.0.0.0, "-Ddashboard.token=${DASHBOARD_TOKEN}"]
          env:
            - name: ICEPILOT_JAVA_OPTS
              value: -Xmx1500m
          envFrom:
            - secretRef:
                name: icepilot
          ports:
            - name: http
              containerPort: 8080
          resources:
            requests:
              cpu: 500m
              memory: 3Gi
            limits:
              memory: 3Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # It listens only once it has read the sink tables.
          startupProbe:
            httpGet:
              path: /health
              port: http
            periodSeconds: 5
            failureThreshold: 180
          readinessProbe:
            httpGet:
              path: /health
              port: http
          livenessProbe:
            httpGet:
              path: /health
              port: http
            timeoutSeconds: 10
          volumeMounts:
            - name: options
              mountPath: /etc/icepilot
              readOnly: true
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: options
          configMap:
            name: icepilot
        - name: scratch
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: icepilot-dashboard
spec:
  selector:
    app.kubernetes.io/name: icepilot-dashboard
  ports:
    - name: http
      port: 80
      targetPort: http
