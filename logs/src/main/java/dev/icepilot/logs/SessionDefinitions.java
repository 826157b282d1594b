package dev.icepilot.logs;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.Weigher;
import com.google.common.collect.Sets;
import dev.icepilot.api.catalog.TableResolver;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.logs.SessionDefinitionsSnapshot.Body;
import dev.icepilot.logs.SessionDefinitionsSnapshot.Definition;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.parser.StatementParser;
import dev.icepilot.logs.plan.TemporaryView;
import dev.icepilot.logs.syntax.ParameterInliner;
import dev.icepilot.logs.syntax.SqlLexer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the statements that a log prepares and the views that it creates, and hands them to the
 * later queries that name them. A query that has its plan needs neither.
 */
public final class SessionDefinitions implements UnaryOperator<LogEntry> {
  private static final long MAX_CHARACTERS = 8 << 20;
  private static final int MAX_VIEWS_NAMED = 100;
  private static final Set<String> CONDITIONS = Set.of("if", "not", "exists");
  private static final Set<String> MODIFIERS =
      Set.of("or", "replace", "global", "temp", "temporary", "view", "if", "not", "exists");

  /** The last two parts of a dotted name; the namespace is empty if it has only one. */
  private record Name(String namespace, String last) {
    /** Leaves the lexer at the token after the name. */
    static Name read(String first, SqlLexer lexer) {
      Name name = new Name("", first);
      for (lexer.nextCode(); lexer.is("."); lexer.nextCode()) {
        String namespace = name.last;
        name = new Name(namespace, nextName(lexer));
      }
      return name;
    }
  }

  private final Map<String, String> prepared =
      boundedMap((name, sql) -> name.length() + sql.length());

  /** By name, and then by namespace, both in lower case. */
  private final Map<String, Map<String, TableResolver.View>> views =
      boundedMap(
          (name, all) ->
              all.values().stream().mapToInt(view -> name.length() + view.sql().length()).sum());

  /** Names a view, or with no home a prepared statement. */
  private record Key(String name, @Nullable String home) {}

  /** When each definition last changed. Dropped views stay, so that no merge brings them back. */
  private final Map<Key, Long> changedAt =
      boundedMap((key, time) -> 256 + key.name.length() + Strings.nullToEmpty(key.home).length());

  private long temporaryViews;

  private static <K, V> Map<K, V> boundedMap(Weigher<K, V> characters) {
    return CacheBuilder.newBuilder()
        .concurrencyLevel(1)
        .maximumWeight(MAX_CHARACTERS)
        .weigher(characters)
        .<K, V>build()
        .asMap();
  }

  /** Everything that it knows, for a checkpoint. */
  public List<Definition> definitions() {
    Map<Key, Body> bodies = new HashMap<>();
    prepared.forEach(
        (name, sql) -> bodies.put(new Key(name, null), new Body(sql, false, "", List.of())));
    views.forEach(
        (name, homes) ->
            homes.forEach((home, view) -> bodies.put(new Key(name, home), Body.of(view))));
    Map<Key, Long> times = new HashMap<>(changedAt);
    return Sets.union(bodies.keySet(), times.keySet()).stream()
        .filter(key -> key.home != null || bodies.containsKey(key))
        .map(
            key -> new Definition(key.name, key.home, times.getOrDefault(key, 0L), bodies.get(key)))
        .toList();
  }

  /**
   * Takes the definitions of one or more checkpointed instances. The latest change of each wins.
   */
  public void restore(List<Definition> definitions) {
    for (Definition definition :
        definitions.stream().sorted(Comparator.comparingLong(Definition::time)).toList()) {
      String home = definition.home();
      changedAt.put(new Key(definition.name(), home), definition.time());
      if (home == null) {
        prepared.put(definition.name(), requireNonNull(definition.body()).sql());
      } else {
        restoreView(definition.name(), home, definition.body());
      }
    }
  }

  private void restoreView(String name, String home, @Nullable Body body) {
    Map<String, TableResolver.View> homes = new HashMap<>(views.getOrDefault(name, Map.of()));
    Optional<TemporaryView> temporary = TemporaryView.of(home);
    temporaryViews = Math.max(temporaryViews, temporary.map(TemporaryView::defined).orElse(0L));
    if (body == null) {
      homes.remove(home);
    } else {
      // A name has at most one temporary view.
      homes
          .keySet()
          .removeIf(other -> temporary.isPresent() && TemporaryView.of(other).isPresent());
      homes.put(home, body.toView());
    }
    views.compute(name, (unused, before) -> homes.isEmpty() ? null : homes);
  }

  /** A change counts as later than the one that it replaces, even if the log's times disagree. */
  private void noteChange(Key key, long time) {
    changedAt.merge(key, time, (before, now) -> Math.max(before + 1, now));
  }

  private void replaceViews(String name, Map<String, TableResolver.View> homes, long time) {
    Map<String, TableResolver.View> before = views.getOrDefault(name, Map.of());
    for (String home : Sets.union(before.keySet(), homes.keySet())) {
      if (!Objects.equals(before.get(home), homes.get(home))) {
        noteChange(new Key(name, home), time);
      }
    }
    views.compute(name, (unused, old) -> homes.isEmpty() ? null : homes);
  }

  @Override
  public LogEntry apply(LogEntry entry) {
    if (!(entry instanceof LogEntry.Query query)
        || query.sql().length() > StatementParser.MAX_LENGTH) {
      return entry;
    }
    String sql = query.sql();
    SqlLexer lexer = new SqlLexer(sql);
    lexer.nextCode();
    if (lexer.is("prepare")) {
      String name = nextName(lexer);
      lexer.nextCode();
      prepared.put(name, sql.substring(lexer.end()));
      noteChange(new Key(name, null), query.time());
    } else if (lexer.is("execute")) {
      String statement = prepared.get(nextName(lexer));
      sql =
          statement == null || lexer.is("immediate")
              ? sql
              : ParameterInliner.immediate(statement, sql);
    } else if (lexer.is("create") || lexer.is("drop") || lexer.is("alter")) {
      define(query, lexer);
    }
    LogEntry.Context context = query.context();
    if (views.isEmpty() || context.plan() != null) {
      return query.with(sql, context);
    }
    Map<String, TableResolver.View> named = new HashMap<>();
    collect(ParameterInliner.inlined(sql), named);
    return query.with(
        sql,
        new LogEntry.Context(context.catalog(), context.engine(), context.zone(), null, named));
  }

  private void define(LogEntry.Query query, SqlLexer lexer) {
    Set<String> words = new HashSet<>(Set.of(lexer.text().toLowerCase(Locale.ROOT)));
    String word = nextName(lexer);
    for (;
        MODIFIERS.contains(word) && (!words.contains("view") || CONDITIONS.contains(word));
        word = nextName(lexer)) {
      words.add(word);
    }
    if (!words.contains("view")) {
      return;
    }
    Name name = Name.read(word, lexer);
    Map<String, TableResolver.View> homes = new HashMap<>(views.getOrDefault(name.last, Map.of()));
    String home = home(words, name, homes.keySet(), query.namespace());
    boolean alter = words.contains("alter");
    boolean rename = alter && lexer.is("rename");
    if ((alter && !rename && !lexer.is("as") && !lexer.is("("))
        || (words.contains("not")
            && homes.keySet().stream().anyMatch(other -> maybeSame(home, other)))) {
      return;
    }
    TableResolver.View old = homes.getOrDefault(home, homes.get(""));
    Optional<TemporaryView> temporary = TemporaryView.of(home);
    homes.keySet().removeIf(other -> maybeSame(home, other));
    if (!rename && !words.contains("drop")) {
      homes.put(
          temporary
              .map(view -> new TemporaryView(view.created(), temporaryViews).home())
              .orElse(home),
          view(query, lexer));
    }
    replaceViews(name.last, homes, query.time());
    if (rename && old != null) {
      lexer.nextCode();
      Name to = Name.read(nextName(lexer), lexer);
      Map<String, TableResolver.View> others = new HashMap<>(views.getOrDefault(to.last, Map.of()));
      others.put(to.namespace.isEmpty() ? home : to.namespace, old);
      replaceViews(to.last, others, query.time());
    }
  }

  /** The default namespace is not known here, so a view without one may be in any. */
  private static boolean maybeSame(String home, String other) {
    return home.equals(other)
        || ((home.isEmpty() || other.isEmpty()) && TemporaryView.of(home + other).isEmpty());
  }

  /** Where the view of a statement is, given where there are views of its name. */
  private String home(Set<String> words, Name name, Set<String> homes, String session) {
    if (words.contains("global")) {
      return "global_temp";
    }
    if (!name.namespace.isEmpty()) {
      return name.namespace;
    }
    Optional<String> temporary =
        homes.stream().filter(home -> TemporaryView.of(home).isPresent()).findFirst();
    if (words.contains("temp") || words.contains("temporary")) {
      return temporary.orElseGet(() -> new TemporaryView(++temporaryViews, 0).home());
    }
    return temporary
        .filter(unused -> !words.contains("create"))
        .orElse(session.toLowerCase(Locale.ROOT));
  }

  private static TableResolver.View view(LogEntry.Query query, SqlLexer lexer) {
    List<String> columns = new ArrayList<>();
    SqlLexer.Kind kind = SqlLexer.Kind.SYMBOL;
    for (boolean listed = lexer.is("(");
        kind != SqlLexer.Kind.END && !lexer.is("as");
        kind = lexer.nextCode()) {
      listed &= !lexer.is(")");
      if (listed && (lexer.is("(") || lexer.is(","))) {
        columns.add(nextName(lexer));
      }
    }
    return new TableResolver.View(
        query.sql().substring(lexer.end()),
        query.context().engine() != null && query.context().engine().dialect() == SqlDialect.SPARK,
        query.namespace(),
        columns);
  }

  private void collect(String sql, Map<String, TableResolver.View> named) {
    SqlLexer lexer = new SqlLexer(sql);
    while (named.size() < MAX_VIEWS_NAMED && lexer.nextCode() != SqlLexer.Kind.END) {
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

  private static String nextName(SqlLexer lexer) {
    lexer.nextCode();
    return lexer.unquoted().toLowerCase(Locale.ROOT);
  }
}
