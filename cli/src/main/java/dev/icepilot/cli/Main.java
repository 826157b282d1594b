package dev.icepilot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import dev.icepilot.api.message.MessageMasking;
import dev.icepilot.cli.text.Terminal;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The {@code icepilot} command. Exit status: 0 done, 1 failed, 2 bad usage or input, 3 found what
 * {@code --fail-on} names.
 */
@Command(
    name = "icepilot",
    description = "The open layout optimizer for Apache Iceberg.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    usageHelpAutoWidth = true,
    subcommands = {
      DemoCommand.class,
      InspectCommand.class,
      MaintainCommand.class,
      AdviseCommand.class,
      ShowScansCommand.class,
      VerifyAdviceCommand.class,
      ApplyCommand.class,
      ExportCommand.class,
      CompactCommand.class,
      UndoCommand.class,
      RunJobCommand.class,
      SendLogCommand.class,
      ReplayCommand.class,
      DashboardCommand.class,
      StatusCommand.class,
      TrainRankingModelCommand.class,
      DoctorCommand.class,
      CompletionCommand.class,
      CommandLine.HelpCommand.class
    })
public final class Main {
  static final int FAILED = 1;
  static final int BAD_INPUT = 2;
  static final int FOUND = 3;

  private static final Logger LOG = LoggerFactory.getLogger(Main.class);

  private Main() {}

  public static void main(String[] args) {
    PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    // Whatever a library prints must not land among the JSON lines.
    System.setOut(System.err);
    System.exit(execute(args, out, new PrintWriter(System.err, true, UTF_8)));
  }

  static int execute(String[] args, PrintWriter out, PrintWriter err) {
    return new CommandLine(new Main())
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOverwrittenOptionsAllowed(true)
        .setParameterExceptionHandler((e, unused) -> usageError(e))
        .setExecutionExceptionHandler((e, command, parsed) -> failure(e, command))
        .execute(args);
  }

  private static int usageError(ParameterException e) {
    CommandLine command = e.getCommandLine();
    if (command.getParent() == null && !(e instanceof UnmatchedArgumentException)) {
      command.usage(command.getErr());
      return BAD_INPUT;
    }
    String problem =
        ErrorMessages.describe(new InputException(Strings.nullToEmpty(e.getMessage())));
    String fix = "see \"" + command.getCommandSpec().qualifiedName() + " --help\"";
    if (e instanceof UnmatchedArgumentException unmatched
        && !unmatched.isUnknownOption()
        && command.getParent() == null) {
      problem = "unknown command \"" + unmatched.getUnmatched().get(0) + "\"";
      fix = "the commands are " + String.join(", ", command.getSubcommands().keySet());
    }
    command.getErr().println(Terminal.printable("icepilot: " + problem + "; " + fix));
    return BAD_INPUT;
  }

  private static int failure(Exception e, CommandLine command) {
    LOG.debug("{} failed", command.getCommandName(), e);
    boolean badInput =
        Throwables.getCausalChain(e).stream().anyMatch(InputException.class::isInstance);
    String hint = badInput ? "" : "; run again with ICEPILOT_LOG=debug for the details";
    boolean masked =
        !badInput && command.getCommand() instanceof BaseCommand base && base.isMasked();
    String cause =
        masked ? MessageMasking.ofError(ErrorMessages.describe(e)) : ErrorMessages.describe(e);
    command.getErr().println(Terminal.printable("icepilot: " + cause + hint));
    return badInput ? BAD_INPUT : FAILED;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"icepilot " + (version == null ? "(development build)" : version)};
    }
  }
}
