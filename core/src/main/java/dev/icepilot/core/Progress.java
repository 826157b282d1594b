package dev.icepilot.core;

/** Hears what long work is doing. May be called from any thread. */
@FunctionalInterface
public interface Progress {
  Progress SILENT = status -> {};

  void report(String status);
}
