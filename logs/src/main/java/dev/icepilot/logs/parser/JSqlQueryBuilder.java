package dev.icepilot.logs.parser;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.icepilot.logs.tree.SelectItem;
import dev.icepilot.logs.tree.SqlExpression;
import dev.icepilot.logs.tree.SqlRelation;
import dev.icepilot.logs.tree.SqlRelation.Aliased;
import dev.icepilot.logs.tree.SqlRelation.Criteria;
import dev.icepilot.logs.tree.SqlRelation.Grouping;
import dev.icepilot.logs.tree.SqlRelation.JoinType;
import dev.icepilot.logs.tree.SqlRelation.Opaque;
import dev.icepilot.logs.tree.SqlRelation.Ordered;
import dev.icepilot.logs.tree.SqlRelation.SortKey;
import dev.icepilot.logs.tree.SqlRelation.With;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.GroupByElement;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.LateralSubSelect;
import net.sf.jsqlparser.statement.select.LateralView;
import net.sf.jsqlparser.statement.select.Limit;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.TableFunction;
import net.sf.jsqlparser.statement.select.Values;
import net.sf.jsqlparser.statement.select.WithItem;
import org.jspecify.annotations.Nullable;

/**
 * Builds queries from JSqlParser's tree. A form that it would read only in part is left to the
 * other grammars.
 */
final class JSqlQueryBuilder {
  private JSqlQueryBuilder() {}

  /** JSqlParser has null for an empty list. */
  static <T extends @Nullable Object> Collection<T> listed(@Nullable Collection<T> items) {
    return items == null ? List.of() : items;
  }

  static SqlRelation of(Select select) {
    SqlRelation body;
    if (select instanceof PlainSelect plain) {
      body = select(plain);
    } else if (select instanceof ParenthesedSelect inner) {
      body = of(inner.getSelect());
    } else if (select instanceof SetOperationList chain) {
      body = setOperation(chain);
    } else if (select instanceof Values values) {
      body = new Opaque(List.of(), JSqlExpressionBuilder.all(values.getExpressions()));
    } else {
      throw new SyntaxException(0);
    }
    List<SortKey> keys =
        listed(select.getOrderByElements()).stream()
            .map(key -> new SortKey(JSqlExpressionBuilder.of(key.getExpression()), !key.isAsc()))
            .toList();
    SqlExpression limit = limit(select);
    return with(
        select.getWithItemsList(),
        keys.isEmpty() && limit == null ? body : new Ordered(body, keys, limit));
  }

  private static @Nullable SqlExpression limit(Select select) {
    Limit limit = select.getLimit();
    if (select.getOffset() != null
        || select.getFetch() != null
        || (limit != null && limit.getOffset() != null)) {
      return SqlExpression.Constant.UNKNOWN;
    }
    if (select instanceof PlainSelect plain && plain.getTop() != null) {
      return JSqlExpressionBuilder.of(plain.getTop().getExpression());
    }
    return limit == null ? null : JSqlExpressionBuilder.ofClause(limit.getRowCount());
  }

  static SqlRelation with(@Nullable List<WithItem<?>> items, SqlRelation body) {
    boolean recursive = listed(items).stream().anyMatch(WithItem::isRecursive);
    SqlRelation whole = body;
    for (WithItem<?> item : Lists.reverse(List.copyOf(listed(items)))) {
      if (!(item.getParenthesedStatement() instanceof ParenthesedSelect query)) {
        throw new SyntaxException(0);
      }
      List<String> columns =
          listed(item.getWithItemList()).stream()
              .map(column -> unquoted(column.toString()))
              .toList();
      Aliased definition = new Aliased(of(query), unquoted(item.getAliasName()), columns);
      whole = new With(List.of(definition), recursive || recurs(definition), whole);
    }
    return whole;
  }

  /** Snowflake needs no RECURSIVE: a CTE is one if a later branch of its union names it. */
  private static boolean recurs(Aliased definition) {
    return definition.input() instanceof SqlRelation.SetOperation union
        && union.branches().stream().skip(1).anyMatch(branch -> reads(branch, definition.alias()));
  }

  private static boolean reads(SqlRelation relation, String name) {
    if (relation instanceof SqlRelation.Join join) {
      return reads(join.left(), name) || reads(join.right(), name);
    }
    if (relation instanceof SqlRelation.Table table) {
      return String.join(".", table.name()).equalsIgnoreCase(name);
    }
    return relation instanceof Aliased aliased
        ? reads(aliased.input(), name)
        : relation instanceof SqlRelation.Select select && reads(select.from(), name);
  }

  private static SqlRelation setOperation(SetOperationList chain) {
    List<SqlRelation> branches = chain.getSelects().stream().map(JSqlQueryBuilder::of).toList();
    List<String> operators =
        chain.getOperations().stream()
            .map(operator -> operator.toString().toLowerCase(Locale.ROOT))
            .toList();
    boolean byName =
        operators.stream().allMatch(operator -> operator.matches("union( all| distinct)? by name"));
    SqlRelation rows =
        byName || operators.stream().allMatch(operator -> operator.matches("\\w+( all| distinct)?"))
            ? new SqlRelation.SetOperation(
                branches,
                !operators.stream().allMatch(operator -> operator.startsWith("union all")),
                byName)
            : new Opaque(branches, List.of());
    // Without ORDER BY, the tree has the whole chain's limit on its last branch.
    return Iterables.getLast(chain.getSelects()) instanceof PlainSelect last
            && last.getTop() == null
            && limit(last) != null
        ? Ordered.someRowsOf(rows)
        : rows;
  }

  private static SqlRelation select(PlainSelect select) {
    SqlExpression where = JSqlExpressionBuilder.ofClause(select.getWhere());
    SqlRelation from =
        joined(
            select.getFromItem() == null
                ? SqlRelation.SetOperation.NO_TABLE
                : item(select.getFromItem()),
            select.getJoins());
    if (where != null && hasOuterJoinMark(where)) {
      from = withFullJoins(from);
    }
    for (LateralView view : listed(select.getLateralViews())) {
      from =
          SqlRelation.Join.cross(
              from,
              new Opaque(
                  List.of(), List.of(JSqlExpressionBuilder.of(view.getGeneratorFunction()))));
    }
    // WHERE applies after CONNECT BY, which follows rows that it would drop.
    if (select.getOracleHierarchical() != null) {
      from = new Opaque(List.of(from), List.of());
    }
    GroupByElement groupBy = select.getGroupBy();
    List<Expression> keys = new ArrayList<>();
    boolean subtotals = false;
    if (groupBy != null) {
      keys.addAll(listed(groupBy.getGroupByExpressionList()));
      subtotals =
          groupBy.isMysqlWithRollup()
              || keys.addAll(listed(groupBy.getGroupingSets()))
              || keys.stream()
                  .anyMatch(
                      key ->
                          key instanceof Function call
                              && call.getName().matches("(?i)rollup|cube"));
    }
    SqlRelation rows =
        new SqlRelation.Select(
            from,
            where,
            select.getSelectItems().stream().map(JSqlQueryBuilder::selectItem).toList(),
            new Grouping(
                select.getDistinct() != null,
                JSqlExpressionBuilder.all(keys),
                subtotals,
                JSqlExpressionBuilder.ofClause(select.getHaving())),
            JSqlExpressionBuilder.ofClause(select.getQualify()),
            listed(select.getWindowDefinitions()).stream()
                .flatMap(window -> JSqlExpressionBuilder.all(window.getAllExpressions()).stream())
                .toList());
    return select.getDistinct() != null && select.getDistinct().getOnSelectItems() != null
        ? Ordered.someRowsOf(rows)
        : rows;
  }

  /** In WHERE, nothing but a {@code (+)} is built as an aggregate. */
  private static boolean hasOuterJoinMark(SqlExpression condition) {
    List<SqlExpression> inner =
        condition instanceof SqlExpression.Operator operator
            ? operator.operands()
            : condition instanceof SqlExpression.FunctionCall call
                ? call.arguments()
                : condition instanceof SqlExpression.Cast cast ? List.of(cast.value()) : List.of();
    return condition instanceof SqlExpression.Aggregate
        || inner.stream().anyMatch(JSqlQueryBuilder::hasOuterJoinMark);
  }

  /** Any side may be the padded one. Conditions that reject nulls will narrow that down. */
  private static SqlRelation withFullJoins(SqlRelation from) {
    return from instanceof SqlRelation.Join join
        ? new SqlRelation.Join(
            JoinType.FULL,
            withFullJoins(join.left()),
            join.right(),
            join.criteria(),
            join.lateral())
        : from;
  }

  private static SelectItem selectItem(net.sf.jsqlparser.statement.select.SelectItem<?> item) {
    if (!(item.getExpression() instanceof AllColumns star)) {
      return value(item);
    }
    return new SelectItem.Star(
        star instanceof AllTableColumns ofTable ? name(ofTable.getTable()) : List.of(),
        listed(star.getExceptColumns()).stream()
            .map(column -> unquoted(column.getColumnName()))
            .toList(),
        listed(star.getReplaceExpressions()).stream().map(JSqlQueryBuilder::value).toList(),
        List.of());
  }

  private static SelectItem.Value value(net.sf.jsqlparser.statement.select.SelectItem<?> item) {
    return new SelectItem.Value(
        JSqlExpressionBuilder.of(item.getExpression()),
        item.getAlias() == null ? List.of() : List.of(unquoted(item.getAliasName())));
  }

  static SqlRelation joined(SqlRelation first, @Nullable List<Join> joins) {
    SqlRelation from = first;
    for (Join join : listed(joins)) {
      // The list does not show how joins nest when they have no brackets.
      if (join.getOnExpressions().size() > 1 || join.isAsOf() || join.isAny() || join.isApply()) {
        throw new SyntaxException(0);
      }
      JoinType type =
          join.isSemi()
              ? JoinType.SEMI
              : join.isFull()
                  ? JoinType.FULL
                  : join.isLeft()
                      ? JoinType.LEFT
                      : join.isRight() ? JoinType.RIGHT : JoinType.INNER;
      Criteria criteria =
          new Criteria(
              JSqlExpressionBuilder.ofClause(Iterables.getFirst(join.getOnExpressions(), null)),
              listed(join.getUsingColumns()).stream()
                  .map(column -> unquoted(column.getColumnName()))
                  .toList(),
              join.isNatural());
      from =
          new SqlRelation.Join(
              type,
              from,
              item(join.getFromItem()),
              criteria,
              join.getFromItem() instanceof LateralSubSelect);
    }
    return from;
  }

  static SqlRelation item(FromItem item) {
    SqlRelation relation;
    if (item instanceof Table table) {
      relation = new SqlRelation.Table(name(table));
    } else if (item instanceof Select select) {
      relation = of(select);
    } else if (item instanceof ParenthesedFromItem inner) {
      relation = joined(item(inner.getFromItem()), inner.getJoins());
    } else if (item instanceof TableFunction function && function.getFunction() != null) {
      relation =
          function.getFunction().toString().matches("(?is)identifier\\(.*|table\\('.*")
              ? new SqlRelation.Table(DottedNames.parts(function.getFunction().toString()))
              : new Opaque(List.of(), List.of(JSqlExpressionBuilder.of(function.getFunction())));
    } else {
      throw new SyntaxException(0);
    }
    relation = aliased(relation, item.getAlias());
    if (item.getPivot() != null || item.getUnPivot() != null) {
      return new Opaque(List.of(relation), List.of());
    }
    return item.getSampleClause() != null
            && "rows".equalsIgnoreCase(item.getSampleClause().getPercentageUnit())
        ? Ordered.someRowsOf(relation)
        : relation;
  }

  static SqlRelation aliased(SqlRelation relation, @Nullable Alias alias) {
    return alias == null
        ? relation
        : new Aliased(
            relation,
            unquoted(alias.getName()),
            listed(alias.getAliasColumns()).stream().map(column -> unquoted(column.name)).toList());
  }

  static List<String> name(Table table) {
    return DottedNames.parts(table.getFullyQualifiedName());
  }

  private static String unquoted(String name) {
    return String.join(".", DottedNames.parts(name));
  }
}
