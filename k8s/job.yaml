apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: icepilot
spec:
  image: icepilot
  flinkVersion: v1_18
  serviceAccount: icepilot-job
  flinkConfiguration:
    high-availability.type: kubernetes
    high-availability.storageDir: s3://icepilot-state/ha
    state.checkpoints.dir: s3://icepilot-state/checkpoints
    state.savepoints.dir: s3://icepilot-state/savepoints
    execution.checkpointing.tolerable-failed-checkpoints: "3"
    kubernetes.operator.periodic.savepoint.interval: 24h
    kubernetes.operator.savepoint.history.max.count: "7"
    kubernetes.operator.savepoint.history.max.age: 7d
    taskmanager.numberOfTaskSlots: "1"
    # Reviews need heap more than RocksDB needs cache.
    taskmanager.memory.managed.fraction: "0.2"
    metrics.reporter.prometheus.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
    metrics.reporter.prometheus.port: "9249"
    web.submit.enable: "false"
    # The operator replaces the image's configuration, and with it the options that Java 17 needs.
    env.java.opts.all: >-
      --add-opens=java.base/java.lang=ALL-UNNAMED
      --add-opens=java.base/java.nio=ALL-UNNAMED
      --add-opens=java.base/java.util=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED
      -Dfile.encoding=UTF-8
  podTemplate:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9249"
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 9999
        fsGroup: 9999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: flink-main-container
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          envFrom:
            - secretRef:
                name: icepilot
          # JobManagers and TaskManagers alike serve their metrics.
          livenessProbe:
            httpGet:
              port: 9249
            initialDelaySeconds: 120
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 6
          volumeMounts:
            - name: options
              mountPath: /etc/icepilot
              readOnly: true
      volumes:
        - name: options
          configMap:
            name: icepilot
  jobManager:
    replicas: 2
    resource:
      cpu: 0.5
      memory: 2048m
  taskManager:
    resource:
      cpu: 2
      memory: 4096m
  job:
    jarURI: local:///opt/icepilot/icepilot-job.jar
    entryClass: dev.icepilot.job.JobMain
    args: [--config, /etc/icepilot/icepilot.yaml]
    parallelism: 1
    upgradeMode: savepoint
    state: running
