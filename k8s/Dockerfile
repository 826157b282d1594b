# One image for the job, for compact and for the dashboard. In the folder of an unpacked release archive:
#   docker build -f k8s/Dockerfile -t icepilot .
ARG FLINK=1.18.1
FROM flink:${FLINK}-java17

# For checkpoints and savepoints on S3.
RUN mkdir /opt/flink/plugins/s3 && cp /opt/flink/opt/flink-s3-fs-presto-*.jar /opt/flink/plugins/s3/

COPY icepilot icepilot-job.jar /opt/icepilot/
COPY config /opt/icepilot/config
COPY lib /opt/icepilot/lib

# The image's user "flink", by number, so that Kubernetes can tell that it is not root.
USER 9999:9999
