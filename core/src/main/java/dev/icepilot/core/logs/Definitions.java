package dev.icepilot.core.logs;

import com.google.common.cache.CacheBuilder;
import dev.icepilot.core.cost.QueryEngine;
import dev.icepilot.core.reads.Lexer;
import dev.icepilot.core.reads.Prepared;
import dev.icepilot.core.reads.StatementParser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Remembers the statements that a log prepares and the views that it creates, and hands them to the
 * later queries that name them. A query that has its plan needs neither.
 */
public final class Definitions implements UnaryOperator<LogEntry> {
  private static final long MAX_CHARACTERS = 8 << 20;
  private static final int MAX_VIEWS_NAMED = 100;

  private final Map<String, String> prepared =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_CHARACTERS)
          .<String, String>weigher((name, sql) -> name.length() + sql.length())
          .build()
          .asMap();

  /** By name, and then by namespace, both in lower case. */
  private final Map<String, Map<String, TableResolver.View>> views =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_CHARACTERS)
          .<String, Map<String, TableResolver.View>>weigher(
              (name, all) ->
                  all.values().stream().mapToInt(view -> name.length() + view.sql().length()).sum())
          .build()
          .asMap();

  @Override
  public LogEntry apply(LogEntry entry) {
    if (!(entry instanceof LogEntry.Query query)
        || query.sql().length() > StatementParser.MAX_LENGTH) {
      return entry;
    }
    String sql = query.sql();
    Lexer lexer = new Lexer(sql, false);
    lexer.nextCode();
    if (lexer.is("prepare")) {
      String name = nextName(lexer);
      lexer.nextCode();
      prepared.put(name, sql.substring(lexer.end()));
    } else if (lexer.is("execute")) {
      String statement = prepared.get(nextName(lexer));
      sql = statement == null || lexer.is("immediate") ? sql : Prepared.immediate(statement, sql);
    } else if (lexer.is("create") || lexer.is("drop")) {
      define(query, lexer);
    }
    LogEntry.Context context = query.context();
    if (views.isEmpty() || context.plan() != null) {
      return query.with(sql, context);
    }
    Map<String, TableResolver.View> named = new HashMap<>();
    collect(Prepared.inlined(sql), named);
    return query.with(
        sql,
        new LogEntry.Context(context.catalog(), context.engine(), context.zone(), null, named));
  }

  private void define(LogEntry.Query query, Lexer lexer) {
    boolean drop = lexer.is("drop");
    boolean temporary = false;
    while (lexer.nextCode() == Lexer.Kind.WORD
        && Stream.of("or", "replace", "global", "temp", "temporary").anyMatch(lexer::is)) {
      temporary |= lexer.is("temp") || lexer.is("temporary");
    }
    if (!lexer.is("view")) {
      return;
    }
    String name = nextName(lexer);
    while (Set.of("if", "not", "exists").contains(name)) {
      name = nextName(lexer);
    }
    String home = temporary ? "" : query.namespace().toLowerCase(Locale.ROOT);
    for (lexer.nextCode(); lexer.is("."); lexer.nextCode()) {
      home = name;
      name = nextName(lexer);
    }
    Map<String, TableResolver.View> homes = new HashMap<>(views.getOrDefault(name, Map.of()));
    homes.keySet().removeAll(Set.copyOf(List.of(home, drop ? "" : home)));
    if (!drop) {
      homes.put(home, view(query, lexer));
    }
    views.compute(name, (unused, before) -> homes.isEmpty() ? null : homes);
  }

  private static TableResolver.View view(LogEntry.Query query, Lexer lexer) {
    List<String> columns = new ArrayList<>();
    Lexer.Kind kind = Lexer.Kind.SYMBOL;
    for (boolean listed = lexer.is("(");
        kind != Lexer.Kind.END && !lexer.is("as");
        kind = lexer.nextCode()) {
      listed &= !lexer.is(")");
      if (listed && (lexer.is("(") || lexer.is(","))) {
        columns.add(nextName(lexer));
      }
    }
    return new TableResolver.View(
        query.sql().substring(lexer.end()),
        query.context().engine() == QueryEngine.SPARK,
        query.namespace(),
        columns);
  }

  private void collect(String sql, Map<String, TableResolver.View> named) {
    Lexer lexer = new Lexer(sql, false);
    while (named.size() < MAX_VIEWS_NAMED && lexer.nextCode() != Lexer.Kind.END) {
      String name = lexer.unquoted().toLowerCase(Locale.ROOT);
      views
          .getOrDefault(name, Map.of())
          .forEach(
              (home, view) -> {
                if (named.put(home + "." + name, view) == null) {
                  collect(view.sql(), named);
                }
              });
    }
  }

  private static String nextName(Lexer lexer) {
    lexer.nextCode();
    return lexer.unquoted().toLowerCase(Locale.ROOT);
  }
}
