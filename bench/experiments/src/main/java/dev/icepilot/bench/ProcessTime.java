package dev.icepilot.bench;

/** The CPU time of this process, in all its threads. */
public final class ProcessTime {
  private ProcessTime() {}

  public static long cpuMillis() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
  }
}
