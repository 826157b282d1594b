package dev.icepilot.cli;

import dev.icepilot.core.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * Where a model is to be written. It is checked before the work, and replaced in one step after it.
 */
record ModelOutput(Path file, String argument) {
  ModelOutput {
    Path folder = file.toAbsolutePath().getParent();
    if (folder == null
        || Files.isDirectory(file)
        || !Files.isDirectory(folder)
        || !Files.isWritable(folder)) {
      throw new InputException(
          "cannot write "
              + file
              + "; set "
              + argument
              + " to a file in a folder that you may write to");
    }
  }

  /** A running job that follows the file never sees half a model. */
  void write(byte[] pmml) throws IOException {
    Files.move(
        Files.write(file.resolveSibling("." + file.getFileName() + ".partial"), pmml),
        file,
        StandardCopyOption.ATOMIC_MOVE);
  }
}
