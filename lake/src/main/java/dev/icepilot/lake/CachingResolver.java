package dev.icepilot.lake;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import dev.icepilot.core.InputException;
import dev.icepilot.core.logs.TableResolver;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.apache.iceberg.catalog.TableIdentifier;

/** Remembers look-ups, failed ones too, so that a busy log does not become load on the catalog. */
public final class CachingResolver implements TableResolver {
  private static final int MAX_TABLES = 10_000;
  private static final Duration FOUND_FOR = Duration.ofMinutes(1);

  /** Short, because queries on a new table are dead letters for this long. */
  private static final Duration FAILED_FOR = Duration.ofSeconds(5);

  /** Long, because each look-up of such a table holds up all the others. */
  private static final Duration HUNG_FOR = Duration.ofMinutes(10);

  private final TableResolver tables;
  private final Cache<TableIdentifier, Found> found =
      Caffeine.newBuilder().maximumSize(MAX_TABLES).expireAfterWrite(FOUND_FOR).build();
  private final Cache<TableIdentifier, InputException> failed =
      Caffeine.newBuilder()
          .maximumSize(MAX_TABLES)
          .expireAfter(
              Expiry.<TableIdentifier, InputException>creating(
                  (name, failure) ->
                      failure.getCause() instanceof TimeoutException
                          ? HUNG_FOR
                          : failure.getCause() instanceof TableLoads.Unparsable
                              ? FOUND_FOR
                              : FAILED_FOR))
          .build();

  private final Cache<TableIdentifier, Optional<View>> views =
      Caffeine.newBuilder().maximumSize(MAX_TABLES).expireAfterWrite(FAILED_FOR).build();

  public CachingResolver(TableResolver tables) {
    this.tables = tables;
  }

  @Override
  public Found resolve(TableIdentifier name) {
    InputException known = failed.getIfPresent(name);
    if (known != null) {
      throw known;
    }
    try {
      return found.get(name, tables::resolve);
    } catch (InputException e) {
      failed.put(name, e);
      throw e;
    }
  }

  @Override
  public Optional<View> view(TableIdentifier name) {
    return views.get(name, tables::view);
  }
}
