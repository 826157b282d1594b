package dev.icepilot.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.SerializedMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A sink with one review of shop.orders, which advises a rewrite and has its request open. The job
 * is stopped.
 */
abstract class WithReviewedOrders {
  static final String TABLE = "shop.orders";
  static final Instant REVIEWED = Instant.parse("2026-01-05T15:00:00Z");

  @TempDir Path folder;
  ShopSink sink;
  ObjectNode review;

  @BeforeEach
  void reviewOnce() throws IOException {
    sink = new ShopSink(folder);
    List<SerializedMessage> messages = sink.finalReviews(TABLE::equals);
    review = (ObjectNode) MessageJson.tree(Iterables.getLast(messages).json());
    sink.add(messages);
  }

  @AfterEach
  void close() {
    sink.close();
  }

  ObjectNode later(int hours) {
    return review.deepCopy().put("time", REVIEWED.plus(Duration.ofHours(hours)).toString());
  }

  void add(JsonNode... messages) throws IOException {
    sink.add(
        Stream.of(messages)
            .map(json -> SerializedMessage.parse(json.toString()).orElseThrow())
            .toList());
  }

  Table orders() {
    return sink.catalog().catalog().loadTable(TableIdentifier.parse(TABLE));
  }
}
