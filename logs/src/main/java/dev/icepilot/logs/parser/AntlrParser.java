package dev.icepilot.logs.parser;

import com.google.common.base.Ascii;
import dev.icepilot.api.InputException;
import dev.icepilot.logs.syntax.SqlLexer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CodePointBuffer;
import org.antlr.v4.runtime.CodePointCharStream;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.atn.ATN;
import org.antlr.v4.runtime.atn.ATNConfig;
import org.antlr.v4.runtime.atn.ParserATNSimulator;
import org.antlr.v4.runtime.atn.PredictionContextCache;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.atn.Transition;
import org.antlr.v4.runtime.dfa.DFA;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.jspecify.annotations.Nullable;

/** Runs a parser that ANTLR has generated, in bounded time and memory. It is thread-safe. */
final class AntlrParser<P extends Parser> {
  /** ANTLR remembers every decision that it has worked out, at some kilobytes each. */
  private static final int MAX_REMEMBERED_STATES = 10_000;

  /** Deciding looks ahead, and in nested brackets does so again at each level. */
  private static final long LOOKS_PER_TOKEN = 40;

  private static final long FREE_LOOKS = 500_000;

  /** Working out new decisions takes steps through the grammar. */
  private static final long MAX_STEPS = 8_000_000;

  private record Memory(DFA[] decisions, PredictionContextCache contexts) {
    static Memory of(ATN grammar) {
      DFA[] decisions = new DFA[grammar.getNumberOfDecisions()];
      Arrays.setAll(decisions, i -> new DFA(grammar.getDecisionState(i), i));
      return new Memory(decisions, new PredictionContextCache());
    }

    boolean isFull() {
      int states = 0;
      for (DFA decision : decisions) {
        states += decision.states.size();
      }
      return states > MAX_REMEMBERED_STATES;
    }
  }

  private final Function<CharStream, Lexer> lexers;
  private final Function<TokenStream, P> parsers;
  private volatile @Nullable Memory memory;

  AntlrParser(Function<CharStream, Lexer> lexers, Function<TokenStream, P> parsers) {
    this.lexers = lexers;
    this.parsers = parsers;
  }

  /** Throws a {@link SyntaxException} for text that the rule does not match. */
  ParseNode parse(String sql, Function<P, ParserRuleContext> rule) {
    Lexer lexer = lexers.apply(forLexer(sql));
    lexer.removeErrorListeners();
    P parser = parsers.apply(new CountingTokens(lexer));
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    Memory known = memory;
    if (known == null || known.isFull()) {
      known = Memory.of(parser.getATN());
      memory = known;
    }
    parser.setInterpreter(new CountingSimulator(parser, known));
    // As in the engines: the quick way of deciding first, and the exact one if that fails.
    int fault = 0;
    for (PredictionMode mode : List.of(PredictionMode.SLL, PredictionMode.LL)) {
      try {
        parser.reset();
        parser.getInterpreter().setPredictionMode(mode);
        return new ParseNode(rule.apply(parser), sql);
      } catch (ParseCancellationException e) {
        Token token =
            e.getCause() instanceof RecognitionException cause ? cause.getOffendingToken() : null;
        fault = (token == null ? parser.getCurrentToken() : token).getStartIndex();
      }
    }
    throw new SyntaxException(fault);
  }

  /**
   * The grammars spell keywords in upper case, and only some let a name have dollars or letters
   * outside ASCII. Names are taken from the real text, so each character keeps its offset.
   */
  private static CharStream forLexer(String sql) {
    byte[] ascii = new byte[sql.length()];
    for (int i = 0; i < ascii.length; i++) {
      char c = sql.charAt(i);
      ascii[i] =
          (byte) (SqlLexer.isSpace(c) ? ' ' : c > '~' || c == '$' ? '_' : Ascii.toUpperCase(c));
    }
    return CodePointCharStream.fromBuffer(CodePointBuffer.withBytes(ByteBuffer.wrap(ascii)));
  }

  private static InputException tooIntricate() {
    return new InputException("the SQL is too large: it is nested too deeply for its length");
  }

  private static final class CountingSimulator extends ParserATNSimulator {
    private long steps;

    CountingSimulator(Parser parser, Memory memory) {
      super(parser, parser.getATN(), memory.decisions, memory.contexts);
    }

    @Override
    protected @Nullable ATNConfig getEpsilonTarget(
        ATNConfig config,
        Transition transition,
        boolean collectPredicates,
        boolean inContext,
        boolean fullContext,
        boolean endIsEpsilon) {
      if (++steps > MAX_STEPS) {
        throw tooIntricate();
      }
      return super.getEpsilonTarget(
          config, transition, collectPredicates, inContext, fullContext, endIsEpsilon);
    }
  }

  private static final class CountingTokens extends CommonTokenStream {
    private long looks;

    CountingTokens(Lexer lexer) {
      super(lexer);
    }

    @Override
    public void consume() {
      if (++looks > FREE_LOOKS + LOOKS_PER_TOKEN * size()) {
        throw tooIntricate();
      }
      super.consume();
    }
  }
}
