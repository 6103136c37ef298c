"""The real download code, against a server on loopback."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import realgap
from realgap import RealgapError
from realgap.datasets.acs import download
from tests.acs.files import archive, records

ZIP = archive(records())


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Answers by the names in `script`, in turn, and then with the file. `asked` lists the paths."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.asked.append(self.path)
            answer = httpd.script.pop(0) if httpd.script else "file"
            if answer == "silence":
                threading.Event().wait(0.5)
                return
            body = {"html": b"<html>Request rejected</html>", "corrupt": ZIP[:200] + bytes(50) + ZIP[250:]}.get(
                answer, ZIP
            )
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if answer == "cut" else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.asked, httpd.script = [], []
        monkeypatch.setenv("REALGAP_ACS_URL", f"http://127.0.0.1:{httpd.server_port}/pums")
        monkeypatch.setenv("REALGAP_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "TIMEOUT", 0.2)
        monkeypatch.setattr(time, "sleep", lambda _: None)
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        yield httpd
        httpd.shutdown()


def load(states="TN", year=2018, **options):
    return realgap.load_acs(states=states, year=year, progress=False, **options)


def test_states_are_fetched_once(server):
    assert len(load(["tn", "NY", "TN"], horizon=5)) == len(load(["NY", "TN"], horizon=5)) == 800
    assert server.asked == ["/pums/2018/5-Year/csv_pny.zip", "/pums/2018/5-Year/csv_ptn.zip"]


@pytest.mark.parametrize(
    ("answer", "tries", "message"),
    [
        (404, 1, "does not have the 2018 1-year file for TN"),
        (503, 3, "HTTP 503"),
        ("cut", 3, "Cannot download"),
        ("silence", 3, "Timeout"),
        ("html", 3, "error page"),
        ("corrupt", 3, "damaged"),
    ],
)
def test_a_failed_download_leaves_nothing_to_be_taken_for_the_file(server, tmp_path, answer, tries, message):
    server.script = [answer] * tries
    with pytest.raises(RealgapError, match=message):
        load()
    assert len(server.asked) == tries
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(load()) == 400


def test_a_download_needs_no_writable_home(server, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.delenv("REALGAP_CACHE")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "file/home"))
    assert len(load()) == 400


def test_a_passing_fault_is_retried(server):
    server.script = ["cut", "html"]
    assert len(load()) == 400


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"year": 2020}, "no regular 1-year file"),
        ({"year": 2011}, "as file="),
        ({"states": ["NY", "Tennessee"]}, "two-letter code"),
        ({"horizon": 3}, "1 or 5"),
        ({"year": None}, "states= and year="),
        ({"task": "incom"}, 'Did you mean "income"'),
    ],
)
def test_what_cannot_exist_is_not_asked_for(server, options, message):
    with pytest.raises(RealgapError, match=message):
        load(**options)
    assert server.asked == []


def test_the_whole_command(server, cli):
    status, out, errors = cli("acs --state TN --year 2018 --out run")
    assert status == 0
    assert all(text in out for text in ("race: Black", "Other", "sex:", "search for C", "chosen", "calibration"))
    assert "RAC1P" not in errors
    assert "clustered" in out
    assert "equal false alarms" in Path("run/report.html").read_text()
    assert cli("audit run")[0] == 0
    line = "acs --state TN --year 2018 --out other --model forest --seeds 2 --jobs 1"
    status, out, _ = cli(line + " --weighted --households --all-races --intersect")
    assert status == 0
    assert all(text in " ".join(out.split()) for text in ("2 seeds", "clustered, weighted", "Asian & Female"))
