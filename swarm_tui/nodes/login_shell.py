"""Runs a program through the user's login shell, so that it gets the PATH and variables of their profile.

The shell runs this file as a script, which is why it imports nothing of ours. The script undoes what a
profile may have changed of our settings, prints a marker that ends its banner, and becomes the program.
"""

import json
import os
import runpy
import signal
import sys
from collections.abc import Mapping, Sequence

MARKER = b"\0swarm-tui: the program starts here\0"
_SETTINGS = "SWARM_TUI_LOGIN_SETTINGS"
_OTHER_SYNTAX = ("csh", "tcsh", "nu", "elvish", "xonsh", "pwsh")


def wrap(
    argv: Sequence[str],
    env: Mapping[str, str],
    named_keys: Sequence[str] | None,
    own: Sequence[str],
    cwd: str,
) -> tuple[list[str], dict[str, str]]:
    """The shell's command line, and a variable for it. No argument becomes part of the command's text."""
    import pwd

    shell = os.environ.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell
    name = os.path.basename(shell)
    if not shell or name in _OTHER_SYNTAX:
        shell = "/bin/sh"
    script = ["exec $argv"] if name == "fish" else ['exec "$@"', "swarm-tui"]
    # In a variable, since keys may be among them and any user can read a command line.
    settings = json.dumps({"env": dict(env), "named_keys": named_keys, "own": own, "cwd": cwd})
    return [shell, "-l", "-c", *script, sys.executable, "-I", "-S", __file__, *argv], {_SETTINGS: settings}


def _become(argv: list[str]) -> None:
    settings = json.loads(os.environ.pop(_SETTINGS))
    inherited = runpy.run_path(os.path.join(os.path.dirname(__file__), "inheritance.py"))["inherited"]
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the program would too
        signal.signal(number, signal.SIG_DFL)
    os.chdir(settings["cwd"])
    os.write(1, MARKER)
    os.write(2, MARKER)
    try:
        env = inherited(os.environ, settings["named_keys"], settings["own"])
        os.execvpe(argv[0], argv, env | settings["env"])
    except ValueError as error:
        print(error, file=sys.stderr)
        sys.exit(126)
    except OSError as error:
        print(f"the login shell cannot start {argv[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(127)


if __name__ == "__main__":
    _become(sys.argv[1:])
