#pragma once

/* browserused --check: the part of `browserusectl doctor` that takes the daemon's own code and libraries. It reads
 * the INI and launches the browser on an empty profile, and leaves a running instance and all real profiles alone.
 *
 * It prints {checks, http, debugPort, needsWindow}: the findings, and what the client's own checks depend on. */

/* Opens the loop and runs it. Returns the exit status, which is 0 whatever was found. */
int checkup_run(unsigned port, bool system);
