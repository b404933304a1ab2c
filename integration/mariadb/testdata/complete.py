"""Types the starts of names into the mariadb client, and expects Tab to finish them."""
import os
import pty
import sys

pid, terminal = pty.fork()
if pid == 0:
    os.execvpe("mariadb", ["mariadb", "--no-defaults", "-uroot", "-h", sys.argv[1], "-P", sys.argv[2], "shop"],
               {**os.environ, "TERM": "xterm", "MYSQL_HISTFILE": os.devnull})


def expect(text):
    seen = b""
    while text not in seen:
        assert b"ERROR" not in seen, seen
        seen += os.read(terminal, 4096)


expect(b"[shop]>")
os.write(terminal, b"SELECT SUM(quanti\t) * 111 FROM purchas\t;\n")
expect(b"555")
os.close(terminal)
os.waitpid(pid, 0)
