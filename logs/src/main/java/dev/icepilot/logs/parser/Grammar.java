package dev.icepilot.logs.parser;

import dev.icepilot.logs.tree.SqlExpression;
import dev.icepilot.logs.tree.SqlStatement;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;

/** The published grammars. To add one, give it a constant here and a builder for its tree. */
enum Grammar {
  TRINO {
    @Override
    SqlStatement parse(String sql) {
      return TrinoTreeBuilder.statement(
          Trino.PARSER.parse(sql, io.trino.grammar.sql.SqlBaseParser::singleStatement));
    }
  },

  /** Its tree has the same shape as Trino's, which was forked from it. */
  PRESTO {
    @Override
    SqlStatement parse(String sql) {
      return TrinoTreeBuilder.statement(
          Presto.PARSER.parse(sql, com.facebook.presto.sql.parser.SqlBaseParser::singleStatement));
    }
  },

  /** That of Spark 4, which also accepts Spark 3's SQL and most of Databricks'. */
  SPARK {
    @Override
    SqlStatement parse(String sql) {
      return SparkStatementBuilder.of(Spark.PARSER.parse(sql, SqlBaseParser::singleStatement));
    }
  },

  /** JSqlParser's, for engines that publish none. */
  GENERAL {
    @Override
    SqlStatement parse(String sql) {
      return JSqlStatementBuilder.parse(sql);
    }
  };

  /** Throws a {@link SyntaxException} with the offset of the first character that does not fit. */
  abstract SqlStatement parse(String sql);

  static SqlExpression trinoExpression(String sql) {
    return TrinoTreeBuilder.EXPRESSIONS.of(
        Trino.PARSER.parse(sql, io.trino.grammar.sql.SqlBaseParser::standaloneExpression).child(0));
  }

  // A grammar takes a moment to load, so each waits in a class of its own until it is needed.

  private static final class Trino {
    static final AntlrParser<io.trino.grammar.sql.SqlBaseParser> PARSER =
        new AntlrParser<>(
            io.trino.grammar.sql.SqlBaseLexer::new, io.trino.grammar.sql.SqlBaseParser::new);
  }

  private static final class Presto {
    static final AntlrParser<com.facebook.presto.sql.parser.SqlBaseParser> PARSER =
        new AntlrParser<>(
            com.facebook.presto.sql.parser.SqlBaseLexer::new,
            com.facebook.presto.sql.parser.SqlBaseParser::new);
  }

  private static final class Spark {
    static final AntlrParser<SqlBaseParser> PARSER =
        new AntlrParser<>(
            SqlBaseLexer::new,
            tokens -> {
              SqlBaseParser parser = new SqlBaseParser(tokens);
              // Every string has been put in single quotes.
              parser.double_quoted_identifiers = true;
              return parser;
            });
  }
}
