/** The checks of a set-up. Each tries what the job will do, and leaves nothing behind. */
@NullMarked
package dev.icepilot.cli.doctor;

import org.jspecify.annotations.NullMarked;
