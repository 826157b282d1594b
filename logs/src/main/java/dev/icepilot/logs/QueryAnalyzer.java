package dev.icepilot.logs;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.icepilot.api.InputException;
import dev.icepilot.api.catalog.TableResolver;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.scan.SpecDependentQuery;
import dev.icepilot.logs.constant.QueryLiteralBindings;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.engineplan.PlanExpressionParser;
import dev.icepilot.logs.engineplan.ScanReportReader;
import dev.icepilot.logs.engineplan.SparkPlanReader;
import dev.icepilot.logs.engineplan.TrinoPlanReader;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.entry.LogJsonParser;
import dev.icepilot.logs.filter.QueryTemplate;
import dev.icepilot.logs.filter.TableRead;
import dev.icepilot.logs.parser.StatementParser;
import dev.icepilot.logs.plan.QueryTableResolver;
import dev.icepilot.logs.plan.TableNameRules;
import dev.icepilot.logs.plan.UnknownTable;
import dev.icepilot.logs.sql.SqlQueryPlanner;
import dev.icepilot.logs.syntax.NormalizedSql;
import dev.icepilot.logs.syntax.ParameterInliner;
import dev.icepilot.logs.tree.SqlStatement;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Says what queries read: by the engine's plan where the log has one, and else by their SQL. For
 * one thread.
 */
public final class QueryAnalyzer {
  /** Bounds the templates that are remembered, by the length of their text. */
  private static final long MAX_CHARACTERS = 4 << 20;

  /**
   * What a query reads.
   *
   * @param unknownTables the tables that it names, and that were not found
   * @param partitionedJoins those that rely on a partition spec
   */
  public record Result(
      List<TableRead> reads,
      List<UnknownTable> unknownTables,
      List<SpecDependentQuery> partitionedJoins) {}

  /**
   * The writes of a query that rely on a partition spec.
   *
   * @param problems why the tables of others could not be told
   */
  public record Writes(List<SpecDependentQuery> uses, List<UnknownTable> problems) {}

  /**
   * The values that apply where a log gives none.
   *
   * @param zone the time zone of a session
   */
  public record Defaults(EngineProfile reader, ZoneId zone) implements Serializable {
    public static final Defaults STANDARD =
        new Defaults(Options.READER.byDefault(), ZoneOffset.UTC);
  }

  private record Key(
      String normalized, String namespace, String catalog, Map<String, TableResolver.View> views) {}

  private record CachedTemplate(Optional<QueryTemplate> template, QueryTableResolver tables) {}

  private final TableNameRules names;
  private final TableResolver resolver;
  private final Defaults defaults;
  private final PlanExpressionParser expressions = new PlanExpressionParser();
  private final Cache<Key, CachedTemplate> templates =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_CHARACTERS)
          .<Key, CachedTemplate>weigher((key, cached) -> key.normalized.length())
          .build();

  public QueryAnalyzer(TableNameRules names, TableResolver resolver, Defaults defaults) {
    this.names = names;
    this.resolver = resolver;
    this.defaults = defaults;
  }

  /** Throws an {@link InputException} for a query that cannot be read. */
  public Result of(LogEntry.Query query) {
    LogEntry.Plan plan = query.context().plan();
    if (plan != null) {
      try {
        return byPlan(query, plan);
      } catch (InputException e) {
        if (query.sql().isEmpty()) {
          throw e;
        }
      }
    }
    EngineProfile engine = query.context().engine();
    return new StatementParser(
            ParameterInliner.inlined(query.sql()), engine == null ? null : engine.dialect())
        .read((normalized, parse) -> bySql(query, normalized, parse));
  }

  /** The writes that rely on a partition spec. A table that is not found has none. */
  public Writes partitionedWrites(LogEntry.Query query) {
    return SpecDependentWriteFinder.in(
        query, () -> new QueryTableResolver(names, resolver, query.context()));
  }

  private Result byPlan(LogEntry.Query query, LogEntry.Plan plan) {
    JsonNode root = LogJsonParser.tree(plan.json());
    QueryTableResolver tables = new QueryTableResolver(names, resolver, query.context());
    QueryLiteralBindings bindings =
        bindings(query, List.of(), plan.kind() == LogEntry.Plan.Kind.SPARK);
    return switch (plan.kind()) {
      case SCAN_REPORT ->
          new Result(
              ScanReportReader.read(root, tables, bindings), tables.unknownTables(), List.of());
      case TRINO -> bind(TrinoPlanReader.read(root, tables, expressions), tables, bindings);
      case SPARK -> bind(SparkPlanReader.read(root, tables, expressions), tables, bindings);
    };
  }

  private static Result bind(
      QueryTemplate template, QueryTableResolver tables, QueryLiteralBindings bindings) {
    return new Result(template.bind(bindings), tables.unknownTables(), template.partitionedJoins());
  }

  private Result bySql(
      LogEntry.Query query, NormalizedSql normalized, Supplier<Optional<SqlStatement>> parse) {
    Key key =
        new Key(
            normalized.text(),
            query.namespace(),
            query.context().catalog(),
            query.context().views());
    CachedTemplate cached = templates.getIfPresent(key);
    if (cached == null || !cached.tables.isCurrent()) {
      QueryTableResolver tables =
          new QueryTableResolver(names, resolver, query.context().withoutPlan());
      cached =
          new CachedTemplate(
              parse.get().map(parsed -> SqlQueryPlanner.read(parsed, tables, query.namespace())),
              tables);
      templates.put(key, cached);
    }
    return cached.template.isEmpty()
        ? new Result(List.of(), cached.tables.unknownTables(), List.of())
        : bind(cached.template.get(), cached.tables, bindings(query, normalized.literals(), false));
  }

  private QueryLiteralBindings bindings(
      LogEntry.Query query, List<SqlConstant> literals, boolean epochLiterals) {
    LogEntry.Context context = query.context();
    return new QueryLiteralBindings(
        literals,
        query.time(),
        Objects.requireNonNullElse(context.zone(), defaults.zone),
        context.engine(),
        Objects.requireNonNullElse(context.engine(), defaults.reader),
        epochLiterals);
  }
}
