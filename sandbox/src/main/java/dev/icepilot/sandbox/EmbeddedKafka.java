package dev.icepilot.sandbox;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import scala.Option;

/** A single-node Kafka cluster in this process, listening on loopback. */
public final class EmbeddedKafka implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  private final KafkaRaftServer server;
  private final String bootstrapServers;

  private EmbeddedKafka(KafkaRaftServer server, String bootstrapServers) {
    this.server = server;
    this.bootstrapServers = bootstrapServers;
  }

  /** Starts a new cluster on free ports, with its log in an empty folder. */
  public static EmbeddedKafka start(Path folder) throws IOException {
    Files.createDirectories(folder);
    Files.writeString(
        folder.resolve("meta.properties"),
        "version=1\nnode.id=1\ncluster.id=" + Uuid.randomUuid() + "\n");
    String broker;
    String controller;
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket first = new ServerSocket(0, 0, loopback);
        ServerSocket second = new ServerSocket(0, 0, loopback)) {
      broker = HOST + ":" + first.getLocalPort();
      controller = HOST + ":" + second.getLocalPort();
    }
    Properties config = new Properties();
    config.setProperty("process.roles", "broker,controller");
    config.setProperty("node.id", "1");
    config.setProperty("controller.quorum.voters", "1@" + controller);
    config.setProperty("controller.listener.names", "CONTROLLER");
    config.setProperty("listeners", "PLAINTEXT://" + broker + ",CONTROLLER://" + controller);
    config.setProperty("log.dirs", folder.toString());
    config.setProperty("log.cleaner.enable", "false");
    config.setProperty("group.initial.rebalance.delay.ms", "0");
    config.setProperty("transaction.state.log.min.isr", "1");
    for (String internalTopic : List.of("offsets.topic", "transaction.state.log")) {
      config.setProperty(internalTopic + ".replication.factor", "1");
      config.setProperty(internalTopic + ".num.partitions", "1");
    }
    KafkaRaftServer server =
        new KafkaRaftServer(new KafkaConfig(config, false), Time.SYSTEM, Option.empty());
    server.startup();
    return new EmbeddedKafka(server, broker);
  }

  public String bootstrapServers() {
    return bootstrapServers;
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }
}
