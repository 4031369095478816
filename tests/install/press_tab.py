"""Types each line of stdin into a real shell, presses Tab, and prints what the line has become.

usage: press_tab.py bash|zsh PREFIX
"""
import os
import pty
import select
import signal
import sys

PROMPT = b"<ready>"
TIME_LIMIT = 120

# Each finds the completion where it is installed. Ctrl-T prints the line, and clears it.
SHELLS = {
    "bash": (["bash", "--norc", "--noprofile"], r"""
        XDG_DATA_DIRS=$PREFIX/share:/usr/share
        . /usr/share/bash-completion/bash_completion
        show() { printf '<%s>%s<%s>' line "$READLINE_LINE" ready; READLINE_LINE=; }
        bind -x '"\C-t": show'
    """),
    "zsh": (["zsh", "--no-rcs"], r"""
        fpath=($PREFIX/share/zsh/site-functions $fpath)
        autoload -U compinit && compinit -u -D
        zstyle ':completion:*:processes' command 'ps -e'
        unsetopt auto_list
        show() { printf '<%s>%s<%s>' line "$BUFFER" ready; BUFFER=; }
        zle -N show
        bindkey -e
        bindkey '^T' show
    """),
}


def exchange(terminal, keys):
    """Types the keys, and returns all that is printed up to the next prompt."""
    os.write(terminal, keys.encode())
    printed = b""
    while PROMPT not in printed:
        if not select.select([terminal], [], [], TIME_LIMIT)[0]:
            sys.exit(f"no answer to {keys!r}, after {printed!r}")
        printed += os.read(terminal, 4096)
    return printed.partition(PROMPT)[0].decode()


def main():
    name, prefix = sys.argv[1:]
    command, setup = SHELLS[name]
    environment = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "PREFIX": prefix, "HOME": os.getcwd(),
                   "TERM": "xterm", "SETUP": setup, "INPUTRC": "/dev/null", "HISTFILE": ""}
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvpe(command[0], command, environment)
    try:
        # Ctrl-T waits in the terminal until the shell reads its next line.
        exchange(terminal, 'eval "$SETUP"\n\x14')
        for line in sys.stdin.read().splitlines():
            noise, _, completed = exchange(terminal, line + "\t\x14").partition("<line>")
            if "_triage" in noise or f"{name}:" in noise:
                sys.exit(f"completing {line!r} printed {noise!r}")
            print(completed.rstrip())
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


if __name__ == "__main__":
    main()
