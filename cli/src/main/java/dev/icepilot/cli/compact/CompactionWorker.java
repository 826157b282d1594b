package dev.icepilot.cli.compact;

import com.google.common.base.Strings;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import dev.icepilot.api.catalog.CatalogUnavailableException;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.CompactionResult.Status;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.MessageMasking;
import dev.icepilot.api.message.SerializedMessage;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.Settings;
import dev.icepilot.job.kafka.KafkaClients;
import dev.icepilot.lake.RewriteService;
import dev.icepilot.lake.rewrite.plan.RewriteCommand;
import dev.icepilot.logs.entry.LogEntry;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Consumes compaction requests, carries them out, and publishes the results. An offset is committed
 * only after its result, so a request may be handled twice; the second time rewrites nothing.
 */
public final class CompactionWorker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CompactionWorker.class);
  private static final Duration POLL = Duration.ofMillis(500);
  private static final Duration RETRY = Duration.ofSeconds(2);

  private final Settings settings;
  private final RewriteService rewrites;
  private final Function<RewriteCommand, Optional<String>> gate;
  private final boolean dryRun;
  private final KafkaConsumer<String, String> consumer;
  private final Producer<String, String> producer;
  private boolean assigned;

  public CompactionWorker(
      Settings settings,
      RewriteService rewrites,
      Function<RewriteCommand, Optional<String>> gate,
      boolean dryRun)
      throws InterruptedException {
    this.settings = settings;
    this.rewrites = rewrites;
    this.gate = gate;
    this.dryRun = dryRun;
    KafkaClients kafka = new KafkaClients(settings);
    String topic = settings.get(Options.REQUESTS_TOPIC);
    kafka.prepare(Set.of(topic, settings.get(Options.RESULTS_TOPIC)));
    Properties properties = kafka.consumerProperties();
    properties.setProperty(
        ConsumerConfig.GROUP_ID_CONFIG,
        properties.getProperty(ConsumerConfig.GROUP_ID_CONFIG) + "-compact");
    properties.setProperty(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
    properties.putIfAbsent(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    // A rewrite can take hours; the heartbeat still shows whether the process lives.
    properties.putIfAbsent(
        ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, Long.toString(Duration.ofDays(20).toMillis()));
    consumer = new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer());
    if (dryRun) {
      // Joining the group would take partitions away from a process that really compacts.
      consumer.assign(KafkaClients.partitions(consumer, topic));
      assigned = true;
    } else {
      consumer.subscribe(
          List.of(topic),
          new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
              assigned = false;
            }

            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
              assigned = true;
            }
          });
    }
    producer = KafkaClients.producer(kafka.producerProperties());
  }

  /** Whether this process has handled every request in its partitions, if it has any. */
  public boolean isCaughtUp() {
    Set<TopicPartition> partitions = consumer.assignment();
    return assigned
        && consumer.endOffsets(partitions).entrySet().stream()
            .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
  }

  /** Handles the new requests. One that meets a pause or a catalog outage is tried again first. */
  public void poll(Consumer<Message> out) throws InterruptedException, ExecutionException {
    ConsumerRecords<String, String> batch = consumer.poll(POLL);
    for (TopicPartition partition : batch.partitions()) {
      List<ConsumerRecord<String, String>> records = batch.records(partition);
      for (int i = 0; i < records.size(); i++) {
        Message outcome = handle(records.get(i), records.subList(i + 1, records.size()));
        if (outcome == null
            || (outcome instanceof CompactionResult result && result.status() == Status.PAUSED)) {
          if (outcome != null) {
            publish(outcome);
            out.accept(outcome);
          }
          consumer.seek(partition, records.get(i).offset());
          Thread.sleep(RETRY.toMillis());
          break;
        }
        if (!dryRun) {
          publish(outcome);
          commit(partition, records.get(i).offset());
        }
        out.accept(outcome);
      }
    }
  }

  /** Returns null if the request must be tried again, and there is nothing to report yet. */
  private @Nullable Message handle(
      ConsumerRecord<String, String> record, List<ConsumerRecord<String, String>> later) {
    CompactionRequest request;
    try {
      request = read(record);
    } catch (InputException e) {
      String origin = record.topic() + "/" + record.partition() + "@" + record.offset();
      String reason = ErrorMessages.describe(e);
      String input = Strings.nullToEmpty(record.value());
      return new LogEntry.Unreadable(origin, System.currentTimeMillis(), reason, input)
          .toDeadLetter();
    }
    RewriteCommand command = RewriteCommand.of(request);
    if (later.stream().anyMatch(next -> supersedes(next, request))) {
      return command.untouched(Status.STALE, "a later request for the table has replaced it", null);
    }
    if (System.currentTimeMillis() - record.timestamp()
        > settings.get(Options.COMPACT_MAX_AGE).toMillis()) {
      return command.untouched(Status.STALE, "it is older than compact.max-age", null);
    }
    try {
      // What was rewritten before a pause gets a result, which names the snapshot to go back to.
      CompactionResult result = rewrites.compact(request, gate);
      return result.status() != Status.PAUSED || result.hasChangedTable() ? result : null;
    } catch (CatalogUnavailableException e) {
      LOG.warn("{}; trying again", e.getMessage());
      return null;
    }
  }

  private static boolean supersedes(
      ConsumerRecord<String, String> record, CompactionRequest request) {
    try {
      CompactionRequest other = read(record);
      return other.subject().equals(request.subject()) && other.time().isAfter(request.time());
    } catch (InputException e) {
      return false;
    }
  }

  private static CompactionRequest read(ConsumerRecord<String, String> record) {
    if (MessageJson.readChecked(Strings.nullToEmpty(record.value()))
        instanceof CompactionRequest request) {
      return request;
    }
    throw new InputException("the record is not a compaction request");
  }

  private void publish(Message outcome) throws InterruptedException, ExecutionException {
    SerializedMessage message = SerializedMessage.of("", outcome);
    String json =
        (settings.get(DashboardOptions.MASK) ? MessageMasking.ofMessage(message) : message).json();
    if (outcome instanceof CompactionResult result) {
      producer
          .send(new ProducerRecord<>(settings.get(Options.RESULTS_TOPIC), result.table(), json))
          .get();
      return;
    }
    // The topic is prepared late, since a compactor needs no right to it until it has a dead
    // letter.
    String topic = settings.get(Options.DEAD_LETTERS_TOPIC);
    new KafkaClients(settings).prepare(Set.of(topic));
    producer.send(new ProducerRecord<>(topic, json)).get();
  }

  private void commit(TopicPartition partition, long offset) {
    try {
      consumer.commitSync(Map.of(partition, new OffsetAndMetadata(offset + 1)));
    } catch (org.apache.kafka.clients.consumer.CommitFailedException
        | org.apache.kafka.common.errors.RebalanceInProgressException e) {
      LOG.debug("Another process has the partition now, and will find nothing left to rewrite", e);
    }
  }

  @Override
  public void close() {
    try (producer) {
      consumer.close();
    }
  }
}
