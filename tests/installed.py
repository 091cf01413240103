"""Checks a `tracetui` command that was installed outside the checkout: installed.py COMMAND"""

import subprocess
import sys
import tempfile

from tests.terminal import Terminal

if __name__ == "__main__":
    command = sys.argv[1]
    with tempfile.TemporaryDirectory() as folder:
        table = subprocess.check_output([command, "sweep"], cwd=folder, encoding="utf-8")
        assert "0.256" in table, table
        example = [command, "steps", "--task", "student"]  # a file that comes with the package
        subprocess.run(example, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        with Terminal([command, "tour"], (120, 50), cwd=folder) as terminal:
            terminal.see("Tour 1/")  # the lessons
            terminal.send("2")
            terminal.see("0.256")  # the worker
            terminal.send("?")
            terminal.see("╭─ Help")  # the stylesheet
            terminal.send("\x03")
            assert terminal.status() == 0
    print(f"{command} works")
