package dev.icepilot.logs.constant;

import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.engine.SqlDialect;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds the values that one run of a query binds to its template.
 *
 * @param time when it ran, in epoch milliseconds
 * @param zone the time zone of its session
 * @param engine that ran it; null if the log does not say
 * @param reader that engine, or the one that stands in for it
 * @param epochLiterals whether dates and timestamps are written as Iceberg stores them, in days and
 *     microseconds
 */
public record QueryLiteralBindings(
    List<SqlConstant> literals,
    long time,
    ZoneId zone,
    @Nullable EngineProfile engine,
    EngineProfile reader,
    boolean epochLiterals) {
  /** Null if the log names no engine. */
  public @Nullable SqlDialect dialect() {
    return engine == null ? null : engine.dialect();
  }

  /** Whether the query's SQL is known to have a feature. If the log names no engine, none is. */
  boolean dialectHas(EngineCapability feature) {
    return engine != null && engine.supports(feature);
  }
}
