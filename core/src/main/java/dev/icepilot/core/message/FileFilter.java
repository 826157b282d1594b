package dev.icepilot.core.message;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files to which a rewrite is confined. Those that follow the layout already are left anyway.
 *
 * @param afterSequence only those with a higher data sequence number
 * @param partitions only those in these, each the id of its spec, a slash, and its path
 */
public record FileFilter(@Nullable Long afterSequence, @Nullable List<String> partitions) {
  public static final FileFilter ANY = new FileFilter(null, null);

  public static FileFilter orAny(@Nullable FileFilter filter) {
    return filter == null ? ANY : filter;
  }

  public boolean admits(long sequence, String partition) {
    return (afterSequence == null || sequence > afterSequence)
        && (partitions == null || partitions.contains(partition));
  }
}
