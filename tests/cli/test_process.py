"""The command and the window as processes: their streams, and the signals that end them."""

import os
import signal
import subprocess
import sys

import pytest

import explorer
from tests.support import sample, sample_path

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell or signals")

WEATHER = str(sample_path("weather.nominal"))
CLASSIFY = 'classify "$1" --learner ZeroR'

WRITING_FOR_EVER = """
import sys, threading, time
from explorer.__main__ import start
from explorer.core.system.files import replacing

def write(*arguments):
    with replacing("old.csv") as file:
        file.write(b"new")
        print("writing", flush=True)
        time.sleep(100)

if sys.argv[1:]:
    import explorer.cli.install_desktop as command
    command.run = write
else:
    from explorer.ui.shell import app
    app._load_workbench = write
sys.exit(start())
"""


@pytest.fixture
def shell(tmp_path):
    """Runs `fantail` with these words and redirections. "$1" is the weather data, and `model` its model."""
    explorer.save_model(explorer.learner("ZeroR").fit(sample("weather.nominal")), tmp_path / "model")

    def run(line):
        command = ["sh", "-c", f'"$0" -m explorer {line}', sys.executable, WEATHER]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.fixture
def writing(tmp_path):
    """Starts a process, and waits until it is half-way through replacing old.csv."""
    started = []
    (tmp_path / "old.csv").write_text("old")

    def start(words, ignored=None):
        def set_signals():
            for number in (signal.SIGINT, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN if number == ignored else signal.SIG_DFL)

        process = subprocess.Popen(
            [sys.executable, "-c", WRITING_FOR_EVER, *words],
            cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=set_signals,
        )  # fmt: skip
        started.append(process)
        assert process.stdout.readline() == "writing\n"
        assert list(tmp_path.glob(".*.part"))
        return process

    yield start
    for process in started:
        process.kill()


@posix
def test_standard_output_may_be_named_in_a_pipe_and_is_added_to(shell, tmp_path):
    piped = shell('predict model "$1" --output /dev/stdout').stdout
    assert piped.startswith("outlook,") and piped.count("\n") == 15
    (tmp_path / "log").write_text("earlier\n")
    assert shell('predict model "$1" --output /dev/stdout >> log').returncode == 0
    assert (tmp_path / "log").read_text() == "earlier\n" + piped


@posix
def test_a_model_written_to_a_descriptor_opens(shell, tmp_path):
    assert shell(f"{CLASSIFY} --save /dev/fd/3 3>> copy").returncode == 0
    assert str(explorer.load_model(tmp_path / "copy")) == str(explorer.load_model(tmp_path / "model"))


@posix
@pytest.mark.parametrize("line", [CLASSIFY, 'predict model "$1"', "--help"])
def test_a_closed_output_is_one_line(shell, line):
    ended = shell(f"{line} >&-")
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert "Cannot write to standard output" in ended.stderr


@posix
def test_closed_streams_do_not_stop_work_that_needs_none(shell, tmp_path):
    assert shell('convert "$1" copy.csv <&- >&- 2>&-').returncode == 0
    assert len(explorer.load(tmp_path / "copy.csv")) == 14


@posix
@pytest.mark.parametrize("redirection", ["2>&-", "2</dev/null"])
def test_a_remark_that_cannot_be_written_stays_out_of_the_result(shell, redirection):
    ended = shell(f"clasify {redirection}")
    assert (ended.returncode, ended.stdout) == (2, "")


@posix
def test_a_reader_that_has_gone_ends_the_command_quietly():
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    command = [sys.executable, "-m", "explorer", "classify", WEATHER, "--learner", "ZeroR"]
    ended = subprocess.run(command, stdout=writing_end, stderr=subprocess.PIPE)
    os.close(writing_end)
    assert (ended.returncode, ended.stderr) == (141, b"")


def test_a_redirected_report_is_utf_8_whatever_the_code_page(tmp_path):
    path = tmp_path / "towns.arff"
    path.write_text("@relation r\n@attribute town {Łódź,東京}\n@data\nŁódź\n東京\n", encoding="utf-8")
    command = [sys.executable, "-m", "explorer", "classify", path, "--learner", "ZeroR", "--training-set"]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    report = subprocess.run(command, env=environment, input=b"", capture_output=True).stdout.decode()
    assert "a = Łódź" in report and "b = 東京" in report


@posix
@pytest.mark.parametrize("words", [["install-desktop"], []], ids=["command", "window"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_even_when_repeated_leaves_the_old_file_and_no_part(writing, tmp_path, words, name):
    process, number = writing(words), getattr(signal, name)
    for _ in range(3):
        process.send_signal(number)
    remarks = process.communicate(timeout=30)[1]
    assert process.returncode == 128 + number
    assert "fantail: stopped" in remarks and "Traceback" not in remarks
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.csv", "old")]


@posix
def test_a_command_under_nohup_outlives_its_terminal(writing):
    process = writing(["install-desktop"], ignored=signal.SIGHUP)
    process.send_signal(signal.SIGHUP)
    process.send_signal(signal.SIGTERM)
    assert process.wait(30) == 128 + signal.SIGTERM


@posix
@pytest.mark.parametrize("module", ["argparse", "numpy"])
def test_ctrl_c_while_modules_load_prints_no_traceback(module):
    script = (
        "import signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"sys.addaudithook(lambda event, args: event == 'import' and args[0] == {module!r}"
        " and signal.raise_signal(signal.SIGINT))\n"
        "from explorer.__main__ import start\n"
        "start()"
    )
    ended = subprocess.run([sys.executable, "-c", script, "classify"], capture_output=True, text=True)
    assert ended.returncode in (-signal.SIGINT, 130)
    assert "Traceback" not in ended.stderr
