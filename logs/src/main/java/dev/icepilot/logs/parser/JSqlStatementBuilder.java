package dev.icepilot.logs.parser;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import dev.icepilot.api.scan.ScanPurpose;
import dev.icepilot.logs.syntax.SqlLexer;
import dev.icepilot.logs.tree.SqlRelation;
import dev.icepilot.logs.tree.SqlStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.Statement;
import net.sf.jsqlparser.statement.delete.Delete;
import net.sf.jsqlparser.statement.insert.Insert;
import net.sf.jsqlparser.statement.merge.Merge;
import net.sf.jsqlparser.statement.merge.MergeDelete;
import net.sf.jsqlparser.statement.merge.MergeInsert;
import net.sf.jsqlparser.statement.merge.MergeOperation;
import net.sf.jsqlparser.statement.merge.MergeSide;
import net.sf.jsqlparser.statement.merge.MergeUpdate;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.WithItem;
import net.sf.jsqlparser.statement.update.Update;
import net.sf.jsqlparser.statement.update.UpdateSet;
import org.jspecify.annotations.Nullable;

/** Parses statements with JSqlParser, and builds them from its tree. */
final class JSqlStatementBuilder {
  /** The word in [OFFSET(n)] and a comma before FROM mean nothing to us, and stop the parser. */
  private static final Pattern IDLE = Pattern.compile("(?i)(?<=\\[)offset(?=\\()|,(?= *+from\\b)");

  private JSqlStatementBuilder() {}

  static SqlStatement parse(String sql) {
    // On one line, a token's column is its offset.
    String line = CharMatcher.forPredicate(SqlLexer::isSpace).replaceFrom(sql, ' ');
    line = IDLE.matcher(line).replaceAll(found -> " ".repeat(found.group().length()));
    CCJSqlParser parser = null;
    try {
      parser = new CCJSqlParser(line).withAllowComplexParsing(true);
      Statement statement = parser.Statement();
      if (parser.getToken(1).kind != CCJSqlParserConstants.EOF) {
        throw new SyntaxException(parser.getToken(1).beginColumn - 1);
      }
      return of(statement);
    } catch (ParseException | TokenMgrException | IllegalArgumentException e) {
      throw new SyntaxException(parser == null ? 0 : parser.token.endColumn + 1);
    }
  }

  private static SqlStatement of(Statement statement) {
    if (statement instanceof Select select) {
      return new SqlStatement(JSqlQueryBuilder.of(select), false);
    }
    if (statement instanceof Insert insert && insert.getSelect() != null) {
      return under(
          insert.getWithItemsList(),
          new SqlStatement(JSqlQueryBuilder.of(insert.getSelect()), true));
    }
    if (statement instanceof Delete delete && delete.getTable() != null) {
      SqlRelation from = target(delete.getTable(), ScanPurpose.DELETE);
      for (FromItem other : JSqlQueryBuilder.listed(delete.getUsingFromItemList())) {
        from = SqlRelation.Join.cross(from, JSqlQueryBuilder.item(other));
      }
      return under(
          delete.getWithItemsList(),
          SqlStatement.changing(
              ScanPurpose.DELETE,
              JSqlQueryBuilder.joined(from, delete.getJoins()),
              JSqlExpressionBuilder.ofClause(delete.getWhere()),
              List.of()));
    }
    if (statement instanceof Update update) {
      return under(update.getWithItemsList(), update(update));
    }
    if (statement instanceof Merge merge) {
      return under(merge.getWithItemsList(), merge(merge));
    }
    throw new SyntaxException(0);
  }

  private static SqlStatement under(
      @Nullable List<WithItem<?>> definitions, SqlStatement statement) {
    return statement.with(JSqlQueryBuilder.with(definitions, statement.query()));
  }

  private static SqlRelation target(Table table, ScanPurpose purpose) {
    return JSqlQueryBuilder.aliased(
        new SqlRelation.Table(JSqlQueryBuilder.name(table), purpose), table.getAlias());
  }

  private static SqlStatement update(Update update) {
    SqlRelation from =
        JSqlQueryBuilder.joined(
            target(update.getTable(), ScanPurpose.UPDATE), update.getStartJoins());
    if (update.getFromItem() != null) {
      from =
          SqlRelation.Join.cross(
              from,
              JSqlQueryBuilder.joined(
                  JSqlQueryBuilder.item(update.getFromItem()), update.getJoins()));
    }
    return SqlStatement.changing(
        ScanPurpose.UPDATE,
        from,
        JSqlExpressionBuilder.ofClause(update.getWhere()),
        JSqlExpressionBuilder.all(Lists.transform(update.getUpdateSets(), UpdateSet::getValues)));
  }

  private static SqlStatement merge(Merge merge) {
    boolean unmatchedTarget = false;
    boolean unmatchedSource = false;
    List<@Nullable Expression> conditions = new ArrayList<>();
    List<@Nullable Expression> assigned = new ArrayList<>();
    for (MergeOperation operation : merge.getOperations()) {
      if (operation instanceof MergeInsert insert) {
        unmatchedSource = true;
        conditions.add(insert.getAndPredicate());
        assigned.add(insert.getValues());
      } else if (operation instanceof MergeUpdate update) {
        unmatchedTarget |= update.getSide() == MergeSide.SOURCE;
        conditions.add(update.getAndPredicate());
        update.getUpdateSets().forEach(set -> assigned.add(set.getValues()));
      } else if (operation instanceof MergeDelete delete) {
        unmatchedTarget |= delete.getSide() == MergeSide.SOURCE;
        conditions.add(delete.getAndPredicate());
      }
    }
    SqlRelation joined =
        new SqlRelation.Join(
            SqlStatement.mergeJoin(unmatchedTarget, unmatchedSource),
            target(merge.getTable(), ScanPurpose.MERGE),
            JSqlQueryBuilder.item(merge.getFromItem()),
            SqlRelation.Criteria.on(JSqlExpressionBuilder.ofClause(merge.getOnCondition())),
            false);
    return SqlStatement.merging(
        joined, JSqlExpressionBuilder.all(conditions), JSqlExpressionBuilder.all(assigned));
  }
}
