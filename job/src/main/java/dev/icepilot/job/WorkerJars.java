package dev.icepilot.job;

import dev.icepilot.core.layout.Layout;
import dev.icepilot.lake.GroupWork;
import dev.icepilot.udfs.rewrite.Packet;
import java.util.List;

/** The jars that a rewrite's tasks need on a cluster, beyond Flink's own. They go with the job. */
final class WorkerJars {
  /** One class from each. */
  private static final List<String> CLASSES =
      List.of(
          Layout.class.getName(),
          GroupWork.class.getName(),
          Packet.class.getName(),
          WorkerJars.class.getName(),
          "org.apache.iceberg.Table",
          "org.apache.hadoop.conf.Configuration",
          "org.apache.hadoop.shaded.com.ctc.wstx.io.SystemId",
          "org.apache.commons.logging.Log",
          "com.google.common.collect.ImmutableList",
          "com.google.common.util.concurrent.internal.InternalFutureFailureAccess",
          "com.fasterxml.jackson.core.JsonParser",
          "com.fasterxml.jackson.databind.JsonNode",
          "com.fasterxml.jackson.annotation.JsonInclude",
          "org.davidmoten.hilbert.HilbertCurve",
          "com.github.davidmoten.guavamini.Preconditions");

  private WorkerJars() {}

  static List<String> find() {
    return CLASSES.stream().map(WorkerJars::jarOf).distinct().toList();
  }

  private static String jarOf(String className) {
    try {
      return Class.forName(className, false, WorkerJars.class.getClassLoader())
          .getProtectionDomain()
          .getCodeSource()
          .getLocation()
          .toString();
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("this build lacks " + className, e);
    }
  }
}
