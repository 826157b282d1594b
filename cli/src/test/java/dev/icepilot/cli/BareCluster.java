package dev.icepilot.cli;

import java.util.Arrays;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/**
 * A Flink session cluster for a process of its own, whose class path has nothing of the product.
 * The arguments are its options, as key=value.
 */
final class BareCluster {
  /** The jars of Flink's distribution, and this class. */
  static final String CLASS_PATH =
      "test-classes|(flink-(?!connector-kafka|hadoop)|frocksdb|snakeyaml-engine|async-profiler|slf4j-api|log4j-|kryo|minlog|objenesis|chill|javassist|lz4|snappy|commons-(lang3|io|codec|cli|compress|collections|text|math)).*";

  private BareCluster() {}

  public static void main(String[] args) throws Exception {
    System.setProperty("log4j2.level", "info");
    Configuration config =
        new Configuration()
            .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
            .set(JobManagerOptions.BIND_HOST, "127.0.0.1")
            .set(TaskManagerOptions.BIND_HOST, "127.0.0.1");
    Arrays.stream(args)
        .map(arg -> arg.split("=", 2))
        .forEach(pair -> config.setString(pair[0], pair[1]));
    try (MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setNumTaskManagers(2)
                .setNumSlotsPerTaskManager(2)
                .build())) {
      cluster.start();
      System.out.println("the cluster is up");
      System.in.read();
    }
  }
}
