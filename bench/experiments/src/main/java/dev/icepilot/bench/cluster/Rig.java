package dev.icepilot.bench.cluster;

import com.google.common.base.Preconditions;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.options.ConfigFile;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.job.kafka.KafkaClients;
import dev.icepilot.lake.LakeCatalog;
import dev.icepilot.lake.catalog.CatalogSettings;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.lake.sink.SinkTableClient;
import dev.icepilot.sandbox.EmbeddedKafka;
import dev.icepilot.sandbox.LoopbackAddresses;
import dev.icepilot.testing.ServerProcess;
import dev.icepilot.testing.TestServers;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A cluster, a Kafka and a REST catalog, with the means to send queries and to read what the job
 * says.
 */
public final class Rig implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final int PARTITIONS = 4;

  final ServerProcess kafka;
  final ServerProcess restCatalog;
  final FlinkCluster flink;
  final LakeCatalog lake;

  private final Path folder;
  private final Map<String, String> options;
  private final KafkaProducer<String, String> producer;
  private final KafkaConsumer<String, String> consumer;
  private final Multiset<String> sent = ConcurrentHashMultiset.create();
  private final AtomicLong ids = new AtomicLong();
  private final List<Message> heard = new ArrayList<>();
  private final Map<String, Long> counted = new HashMap<>();

  private Rig(Path checkout, Path distribution, Path folder) throws Exception {
    this.folder = folder;
    List<Integer> ports = LoopbackAddresses.freePorts(2);
    kafka =
        new ServerProcess(
            new ProcessBuilder(
                ServerProcess.java(
                    "-Xmx1g",
                    "-cp",
                    System.getProperty("java.class.path"),
                    EmbeddedKafka.class.getName(),
                    folder.resolve("kafka").toString(),
                    ports.get(0).toString(),
                    ports.get(1).toString())),
            ports.get(0),
            folder.resolve("kafka.log"));
    restCatalog =
        TestServers.rest(
            checkout, folder, "token", Map.of("warehouse", folder.resolve("warehouse").toString()));
    flink = new FlinkCluster(checkout, distribution, folder);
    options =
        new HashMap<>(
            Map.of(
                "kafka.bootstrap.servers",
                LoopbackAddresses.HOST + ":" + kafka.port(),
                "catalog.type",
                "rest",
                "catalog.uri",
                "http://" + LoopbackAddresses.HOST + ":" + restCatalog.port(),
                "catalog.token",
                "token",
                "workload.default-namespace",
                "shop",
                "advisor.interval",
                "10s"));
    lake = LakeCatalog.connect(CatalogSettings.from(settings()));
    LakeCatalog.createNamespace(lake.catalog(), Namespace.of("shop"));

    KafkaClients setup = new KafkaClients(settings());
    try (Admin admin = setup.admin()) {
      admin
          .createTopics(List.of(new NewTopic(setup.queryLogTopic(), PARTITIONS, (short) 1)))
          .all()
          .get();
    }
    setup.prepareTopics();
    Properties batching = setup.producerProperties();
    batching.setProperty(ProducerConfig.LINGER_MS_CONFIG, "50");
    producer = new KafkaProducer<>(batching, new StringSerializer(), new StringSerializer());
    consumer =
        new KafkaConsumer<>(
            setup.consumerProperties(), new StringDeserializer(), new StringDeserializer());
    consumer.assign(
        setup.outputTopics().values().stream().map(topic -> new TopicPartition(topic, 0)).toList());
    consumer.seekToBeginning(consumer.assignment());
  }

  /**
   * Runs a part of the benchmark, with its servers' data and logs in a new folder inside the given
   * one.
   */
  public static void run(
      Path checkout, Path distribution, Path parent, List<String> part, PrintStream out)
      throws Exception {
    Path folder = Files.createTempDirectory(Files.createDirectories(parent), part.get(0));
    if (part.get(0).equals("rewrite")) {
      RewriteWithKill.run(checkout, distribution, folder, out);
      return;
    }
    try (Rig rig = new Rig(checkout, distribution, folder)) {
      switch (part.get(0)) {
        case "faults" -> new Faults(rig, out).run();
        case "fleet" -> new ManyTables(rig, Integer.parseInt(part.get(1)), out).run();
        case "catalog" -> new WholeCatalog(rig, Integer.parseInt(part.get(1)), out).run();
        case "large" -> new LargeTables(rig, out).run();
        default -> throw new IllegalArgumentException("no such part: " + part.get(0));
      }
    } finally {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    }
  }

  Settings settings() {
    return new Settings(options);
  }

  void submit(Map<String, String> more, int parallelism, Optional<String> savepoint)
      throws IOException, InterruptedException {
    options.putAll(more);
    flink.submit(
        Files.writeString(folder.resolve("icepilot.yaml"), ConfigFile.write(options)),
        parallelism,
        savepoint);
  }

  Table create(String table, Schema schema) {
    return lake.catalog().createTable(TableIdentifier.of("shop", table), schema);
  }

  /** Counts as sent once Kafka has it. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback counts.
  void query(String table, String columns, String condition) {
    long id = ids.incrementAndGet();
    String event =
        "{\"query_id\": \""
            + id
            + "\", \"time\": \""
            + Instant.ofEpochMilli(System.currentTimeMillis())
            + "\", \"sql\": \"SELECT "
            + columns
            + " FROM "
            + table
            + " WHERE "
            + condition
            + "\"}";
    producer.send(
        new ProducerRecord<>(
            Options.QUERY_LOG_TOPIC.defaultValue(), (int) (id % PARTITIONS), null, event),
        (place, failure) -> sent.add("shop." + table, failure == null ? 1 : 0));
  }

  Multiset<String> sent() {
    producer.flush();
    return sent;
  }

  /** What has been committed to the topics, apart from recommendations. */
  <T> List<T> heard(Class<T> type) {
    listen();
    return heard.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** For each table that has been reviewed, the scans of its last review. */
  Map<String, Long> counted() {
    listen();
    return counted;
  }

  private void listen() {
    Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
    while (ends.entrySet().stream()
        .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
      for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
        Message message = MessageJson.readChecked(record.value());
        if (message instanceof Recommendation advice) {
          counted.put(advice.table(), advice.evidence().workload().scans());
        } else {
          heard.add(message);
        }
      }
    }
  }

  List<SinkTableClient.DataSlice> files(SinkTable sink) {
    return SinkTableClient.slices(
        new SinkTableClient(lake.catalog(), settings()).find(sink).orElseThrow());
  }

  <T> List<T> column(SinkTable sink, String name, Class<T> type) {
    List<T> values = new ArrayList<>();
    files(sink)
        .forEach(
            file ->
                file.read(
                    List.of(name), Expressions.alwaysTrue(), row -> values.add(row.get(0, type))));
    return values;
  }

  /** Returns how long it took. */
  static Duration until(String what, Callable<Boolean> condition) throws Exception {
    Instant start = Instant.now();
    while (!condition.call()) {
      Preconditions.checkState(
          Instant.now().isBefore(start.plus(PATIENCE)), "gave up waiting until %s", what);
      Thread.sleep(500);
    }
    return Duration.between(start, Instant.now());
  }

  @Override
  public void close() {
    try (kafka;
        restCatalog;
        flink;
        lake;
        producer) {
      consumer.close();
    }
  }
}
