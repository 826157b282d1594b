package dev.icepilot.spark;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends events from a thread of its own, since a producer blocks while Kafka is away. Past a
 * backlog, it drops them.
 */
final class Publisher {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
  private static final int BACKLOG = 1000;
  private static final Duration LAST_WAIT = Duration.ofSeconds(10);

  private final String topic;
  private final Supplier<Producer<String, String>> connection;
  private final AtomicLong lost = new AtomicLong();
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(BACKLOG),
          task -> {
            Thread sender = new Thread(task, "icepilot-publisher");
            sender.setDaemon(true);
            return sender;
          },
          (task, pool) -> lose("Kafka does not keep up"));
  private @Nullable Producer<String, String> producer;

  Publisher(String topic, Supplier<Producer<String, String>> connection) {
    this.topic = topic;
    this.connection = connection;
  }

  static Producer<String, String> connect(Map<String, Object> given) {
    Map<String, Object> properties =
        new HashMap<>(
            Map.of(
                ProducerConfig.COMPRESSION_TYPE_CONFIG,
                "gzip",
                ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
                16 << 20,
                ProducerConfig.MAX_BLOCK_MS_CONFIG,
                LAST_WAIT.toMillis()));
    properties.putAll(given);
    return new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer());
  }

  void offer(String event) {
    thread.execute(() -> send(event));
  }

  /** Waits a little for what is still to be sent. */
  void close() {
    thread.execute(() -> Optional.ofNullable(producer).ifPresent(open -> open.close(LAST_WAIT)));
    thread.shutdown();
    try {
      if (!thread.awaitTermination(LAST_WAIT.toSeconds(), TimeUnit.SECONDS)) {
        LOG.warn(
            "icepilot gave up on {} events that Kafka had not taken", thread.shutdownNow().size());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of each failure.
  private void send(String event) {
    try {
      producer = producer == null ? connection.get() : producer;
      producer.send(
          new ProducerRecord<>(topic, event),
          (stored, failure) -> {
            if (failure != null) {
              lose(failure.toString());
            }
          });
    } catch (RuntimeException | LinkageError e) {
      lose(
          e
              + "; check spark.icepilot.kafka.bootstrap.servers, and that kafka-clients is on the class path");
    }
  }

  /** Logs ever more rarely. */
  private void lose(String why) {
    long count = lost.incrementAndGet();
    if (Long.bitCount(count) == 1) {
      LOG.warn("icepilot has lost {} events so far: {}", count, why);
    }
  }
}
