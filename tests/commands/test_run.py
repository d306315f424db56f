"""`tpreport run` as a wrapper around a command."""

import signal
import subprocess
import sys
import textwrap

import pytest
from helpers import PROGRAMS, TPREPORT, Page, cli, execute


def test_streams_and_status_pass_through(tmp_path):
    result = cli("run", "-o", tmp_path, "--", "sh", "-c", "cat; echo warn >&2; exit 7", input="hello", status=7)
    assert result.stdout == "hello"
    assert result.stderr.startswith("warn\ntpreport: nothing was recorded")
    assert "cannot run" in cli("run", "-o", tmp_path, "--", tmp_path / "absent", status=127).stderr


def test_the_site_is_built_when_a_shell_script_fails(tmp_path):
    command = ["sh", "-c", f"{sys.executable} {PROGRAMS}/failures.py frontend; exit 3"]
    cli("run", "-o", tmp_path / "logs", "--target", "sm_90", "--site", tmp_path / "site", "--", *command, status=3)
    assert "1 failure" in Page(tmp_path / "site/index.html").text


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_signals_reach_the_command(number, tmp_path):
    code = textwrap.dedent(f"""
        import signal, sys, time
        signal.signal({int(number)}, lambda *arguments: sys.exit(42))
        print(flush=True)
        for _ in range(600):  # in steps: Python does not wake for a signal that came just before the sleep
            time.sleep(0.1)
    """)
    with subprocess.Popen(
        [*TPREPORT, "run", "-o", tmp_path, "--", sys.executable, "-c", code],
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as child:
        child.stdout.readline()
        child.send_signal(number)
        assert child.wait(30) == 42


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_signal_while_the_command_starts_reaches_it(moment, tmp_path):
    code = textwrap.dedent("""
        import signal, subprocess, sys
        from tpreport.capture.settings import Settings
        from tpreport.commands.run import run

        moment, logs = sys.argv[1:]

        class Interrupted(subprocess.Popen):
            def __init__(self, *arguments, **options):
                if moment == "before":
                    signal.raise_signal(signal.SIGTERM)
                super().__init__(*arguments, **options)
                if moment == "after":
                    signal.raise_signal(signal.SIGTERM)

        subprocess.Popen = Interrupted
        print(run(["sleep", "10"], Settings(logs)))
    """)
    assert int(execute(sys.executable, "-c", code, moment, tmp_path).stdout) == -signal.SIGTERM


def test_a_signal_that_tpreport_ignores_is_relayed_as_soon_as_the_command_handles_it(tmp_path):
    """A shell starts its background jobs with SIGINT ignored."""
    code = textwrap.dedent("""
        import signal, subprocess, sys, textwrap
        from tpreport.capture.settings import Settings
        from tpreport.commands.run import run

        COMMAND = textwrap.dedent('''
            import signal, sys, time
            signal.signal(signal.SIGINT, lambda *arguments: sys.exit(42))
            print(flush=True)
            for _ in range(100):
                time.sleep(0.1)
        ''')

        class Interrupted(subprocess.Popen):
            def __init__(self, *arguments, **options):
                super().__init__(*arguments, **options, stdout=subprocess.PIPE)
                self.stdout.readline()
                signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.SIG_IGN)
        subprocess.Popen = Interrupted
        print(run([sys.executable, "-c", COMMAND], Settings(sys.argv[1])))
    """)
    assert execute(sys.executable, "-c", code, tmp_path).stdout == "42\n"


def test_the_command_inherits_an_ignored_signal(tmp_path):
    command = ["sh", "-c", "kill -HUP $$; echo survived"]
    result = execute("nohup", *TPREPORT, "run", "-o", tmp_path, "--", *command, stdin=subprocess.DEVNULL)
    assert result.stdout == "survived\n"
