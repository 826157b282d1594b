package dev.icepilot.logs.parser;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.message.LogRecordOutcome;
import dev.icepilot.logs.ScanExtractor;
import dev.icepilot.logs.TestingCatalog;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.junit.jupiter.api.Test;

/** Whatever an engine's own parser accepts is read. Give -Dqueries=5000 for a longer run. */
class GeneratedQueriesTest {
  private static final int QUERIES = Integer.getInteger("queries", 120);

  @Test
  void spark() {
    readsAll(
        EngineProfile.SPARK,
        org.apache.spark.sql.catalyst.parser.SqlBaseLexer::new,
        org.apache.spark.sql.catalyst.parser.SqlBaseParser::new,
        org.apache.spark.sql.catalyst.parser.SqlBaseParser::singleStatement,
        List.of("query", "query", "query", "dmlStatementNoWith"));
  }

  @Test
  void trino() {
    readsAll(
        EngineProfile.TRINO,
        io.trino.grammar.sql.SqlBaseLexer::new,
        io.trino.grammar.sql.SqlBaseParser::new,
        io.trino.grammar.sql.SqlBaseParser::singleStatement,
        List.of("query", "query", "query", "rootQuery"));
  }

  @Test
  void presto() {
    readsAll(
        EngineProfile.PRESTO,
        com.facebook.presto.sql.parser.SqlBaseLexer::new,
        com.facebook.presto.sql.parser.SqlBaseParser::new,
        com.facebook.presto.sql.parser.SqlBaseParser::singleStatement,
        List.of("query"));
  }

  private static <P extends Parser> void readsAll(
      EngineProfile engine,
      Function<CharStream, Lexer> lexers,
      Function<TokenStream, P> parsers,
      Consumer<P> statement,
      List<String> rules) {
    Random random = new Random(Long.getLong("seed", 1));
    GrammarSampler sampler = new GrammarSampler(parsers.apply(null), random);
    List<String> refused = new ArrayList<>();
    int withScans = 0;
    for (int accepted = 0; accepted < QUERIES; ) {
      String sql = sampler.sentence(rules.get(random.nextInt(rules.size())));
      P parser =
          parsers.apply(
              new CommonTokenStream(
                  lexers.apply(CharStreams.fromString(sql.toUpperCase(Locale.ROOT)))));
      parser.removeErrorListeners();
      parser.setErrorHandler(new BailErrorStrategy());
      parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
      try {
        statement.accept(parser);
      } catch (ParseCancellationException e) {
        continue;
      }
      accepted++;
      ScanExtractor.Result result = TestingCatalog.extract(sql, engine, "UTC");
      withScans += result.scans().isEmpty() ? 0 : 1;
      if (result.outcome() == LogRecordOutcome.BAD_SQL) {
        refused.add(result.deadLetter().orElseThrow().reason() + " in " + sql);
      }
    }
    refused.sort(Comparator.comparingInt(String::length));
    assertThat(Iterables.limit(refused, 8))
        .as("the shortest of %s refused", refused.size())
        .isEmpty();
    assertThat(withScans).isGreaterThan(QUERIES / 10);
  }
}
