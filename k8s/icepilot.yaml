# The options of the job, of compact and of the dashboard. The variables come from the Secret "icepilot",
# as do AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY where the pods have no role. Every pod has them,
# since each looks up its own secrets.
kafka:
  bootstrap.servers: kafka:9093
  security.protocol: SASL_SSL
  sasl.mechanism: SCRAM-SHA-512
  sasl.jaas.config: >-
    org.apache.kafka.common.security.scram.ScramLoginModule required
    username="${KAFKA_USER}" password="${KAFKA_PASSWORD}";

catalog:
  type: rest
  uri: https://catalog:8181
  token: ${CATALOG_TOKEN}
  io-impl: org.apache.iceberg.aws.s3.S3FileIO
  client.region: us-east-1

# Each checkpoint with output adds a file to the sink tables, and each uses new transactional ids.
state.checkpoint-interval: 1m

# No table is rewritten or maintained until it is named here, or has the property icepilot.compact=true.
compact.tables: []
